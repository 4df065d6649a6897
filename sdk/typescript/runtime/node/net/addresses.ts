// Reads IP addresses.

const BYTE = /^(25[0-5]|2[0-4]\d|1\d\d|[1-9]?\d)$/;
const GROUP = /^[\da-f]{1,4}$/i;

/** The address as a number, if it is one. */
export function parseIPv4(text: string): bigint | undefined {
  const bytes = text.split(".");
  if (bytes.length !== 4 || !bytes.every((byte) => BYTE.test(byte))) return undefined;
  return bytes.reduce((sum, byte) => (sum << 8n) + BigInt(byte), 0n);
}

/** Rewrites an IPv4 address at the end as two groups. */
function withoutDots(text: string): string {
  const start = text.lastIndexOf(":") + 1;
  const ending = parseIPv4(text.slice(start));
  if (ending === undefined) return text;
  return `${text.slice(0, start)}${(ending >> 16n).toString(16)}:${(ending & 0xffffn).toString(16)}`;
}

export function parseIPv6(text: string): bigint | undefined {
  const withoutZone = text.replace(/%[\da-z.:-]+$/i, "");
  const halves = withoutDots(withoutZone).split("::");
  const [before, after = []] = halves.map((half) => (half ? half.split(":") : []));
  const omitted = 8 - before.length - after.length;
  const hasRightLength = halves.length === 1 ? omitted === 0 : halves.length === 2 && omitted > 0;
  if (!hasRightLength) return undefined;
  const groups: string[] = [...before, ...Array(omitted).fill("0"), ...after];
  if (!groups.every((group) => GROUP.test(group))) return undefined;
  return groups.reduce((sum, group) => (sum << 16n) + BigInt(`0x${group}`), 0n);
}
