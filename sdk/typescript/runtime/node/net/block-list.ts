// `net.BlockList`. An IPv4 address is kept as the IPv6 address that maps it, so each matches the other.

import { coded, invalidType, invalidValue } from "../errors.ts";
import { parseIPv4, parseIPv6 } from "./addresses.ts";

const MAPPED_IPV4 = 0xffffn << 32n;

function isIPv4Family(family: string): boolean {
  if (!/^ipv[46]$/i.test(family)) throw invalidValue(`The property 'options.family' is invalid. Received '${family}'`);
  return family.endsWith("4");
}

function parse(address: string, family: string): bigint | undefined {
  if (typeof address !== "string") throw invalidType('The "address" argument must be of type string');
  if (!isIPv4Family(family)) return parseIPv6(address);
  const value = parseIPv4(address);
  return value === undefined ? undefined : MAPPED_IPV4 + value;
}

function parseOrFail(address: string, family: string): bigint {
  const value = parse(address, family);
  if (value === undefined) throw coded(new Error("Invalid socket address"), "ERR_INVALID_ADDRESS");
  return value;
}

export class BlockList {
  /** The newest comes first. */
  readonly #rules: { first: bigint; last: bigint; text: string }[] = [];

  #add(first: bigint, last: bigint, kind: string, family: string, addresses: string): void {
    this.#rules.unshift({ first, last, text: `${kind}: IPv${family.at(-1)} ${addresses}` });
  }

  addAddress(address: string, family = "ipv4"): void {
    const value = parseOrFail(address, family);
    this.#add(value, value, "Address", family, address);
  }

  addRange(start: string, end: string, family = "ipv4"): void {
    const first = parseOrFail(start, family);
    const last = parseOrFail(end, family);
    if (first > last) throw invalidValue("The argument 'start' must come before end");
    this.#add(first, last, "Range", family, `${start}-${end}`);
  }

  addSubnet(network: string, prefix: number, family = "ipv4"): void {
    const width = isIPv4Family(family) ? 32 : 128;
    if (!Number.isInteger(prefix) || prefix < 0 || prefix > width)
      throw coded(new RangeError(`The value of "prefix" must be >= 0 && <= ${width}`), "ERR_OUT_OF_RANGE");
    const hostBits = (1n << BigInt(width - prefix)) - 1n;
    const value = parseOrFail(network, family);
    this.#add(value & ~hostBits, value | hostBits, "Subnet", family, `${network}/${prefix}`);
  }

  check(address: string, family = "ipv4"): boolean {
    const value = parse(address, family);
    return value !== undefined && this.#rules.some(({ first, last }) => first <= value && value <= last);
  }

  get rules(): string[] {
    return this.#rules.map(({ text }) => text);
  }
}
