// The part of node:crypto that tools commonly use: randomness, hashes and HMAC.

import { hmac } from "@noble/hashes/hmac";
import { md5, sha1 } from "@noble/hashes/legacy";
import { sha224, sha256, sha384, sha512 } from "@noble/hashes/sha2";
import type { CHash } from "@noble/hashes/utils";
import { asBuffer, Buffer } from "./buffer.ts";

type Data = string | ArrayBufferView;

const HASHES: Record<string, CHash> = { md5, sha1, sha224, sha256, sha384, sha512 };
/** The most that `getRandomValues` fills at once. */
const MAX_RANDOM = 65536;

const bytesOf = (data: Data, encoding?: string): Buffer =>
  typeof data === "string" ? Buffer.from(data, encoding as "utf8") : asBuffer(data);

function hashNamed(algorithm: string): CHash {
  const name = algorithm.toLowerCase().replace("-", "");
  if (Object.hasOwn(HASHES, name)) return HASHES[name];
  throw new Error(`the hash ${algorithm} is not supported; use one of ${getHashes().join(", ")}`);
}

function digester(state: { update(bytes: Uint8Array): unknown; digest(): Uint8Array }) {
  return {
    update(data: Data, encoding?: string) {
      state.update(bytesOf(data, encoding));
      return this;
    },
    digest(encoding?: string): string | Buffer {
      const bytes = asBuffer(state.digest());
      return encoding ? bytes.toString(encoding as "hex") : bytes;
    },
  };
}

export const getHashes = (): string[] => Object.keys(HASHES);
export const createHash = (algorithm: string) => digester(hashNamed(algorithm).create());
export const createHmac = (algorithm: string, key: Data) => digester(hmac.create(hashNamed(algorithm), bytesOf(key)));

export const webcrypto = globalThis.crypto;
export const subtle = webcrypto.subtle;
export const randomUUID = (): string => webcrypto.randomUUID();
export const getRandomValues = <T extends Uint8Array>(array: T): T => webcrypto.getRandomValues(array);

export function randomBytes(size: number): Buffer {
  const bytes = new Uint8Array(size);
  for (let at = 0; at < size; at += MAX_RANDOM) getRandomValues(bytes.subarray(at, at + MAX_RANDOM));
  return asBuffer(bytes);
}

export function randomInt(first: number, second?: number): number {
  const [min, max] = second === undefined ? [0, first] : [first, second];
  const range = max - min;
  if (!Number.isSafeInteger(range) || range <= 0 || range >= 2 ** 48)
    throw new RangeError("max - min must be an integer from 1 to 2^48 - 1");
  // Drawing again above the last whole multiple keeps every value equally likely.
  const limit = 2 ** 48 - (2 ** 48 % range);
  for (;;) {
    const drawn = randomBytes(6).readUIntBE(0, 6);
    if (drawn < limit) return min + (drawn % range);
  }
}

export function timingSafeEqual(first: ArrayBufferView, second: ArrayBufferView): boolean {
  const [a, b] = [asBuffer(first), asBuffer(second)];
  if (a.length !== b.length) throw new RangeError("Input buffers must have the same byte length");
  return a.reduce((difference, byte, at) => difference | (byte ^ b[at]), 0) === 0;
}

export * as default from "./crypto.ts";
