// The part of node:crypto that tools commonly use: randomness, hashes, derived keys and AES.

import { asBuffer, Buffer } from "./buffer.ts";
import { withCallback } from "./callbacks.ts";
import { bytesOf, type Data } from "./crypto/data.ts";
import { hkdfSync, pbkdf2Async, scryptSync } from "./crypto/hashes.ts";
import { KeyObject } from "./crypto/keys.ts";
import * as self from "./crypto.ts";
import { mutable } from "./exports.ts";

export * from "./crypto/aes.ts";
export { createHash, createHmac, getHashes, hash, hkdfSync, pbkdf2Sync, scryptSync } from "./crypto/hashes.ts";

/** The most that `getRandomValues` fills at once. */
const MAX_RANDOM = 65536;

export const hkdf = withCallback(hkdfSync);
export const pbkdf2 = withCallback(pbkdf2Async);
export const scrypt = withCallback(scryptSync);

export { KeyObject };
export const createSecretKey = (key: Data, encoding?: string): KeyObject => new KeyObject(bytesOf(key, encoding));

export const webcrypto = globalThis.crypto;
export const subtle = webcrypto.subtle;
export const randomUUID = (): string => webcrypto.randomUUID();
export const getRandomValues = <T extends Uint8Array>(array: T): T => webcrypto.getRandomValues(array);

export function randomFillSync<T extends ArrayBufferView>(view: T, offset = 0, size?: number): T {
  const width = Object(view).BYTES_PER_ELEMENT ?? 1;
  const bytes = asBuffer(view).subarray(offset * width, size === undefined ? undefined : (offset + size) * width);
  for (let at = 0; at < bytes.length; at += MAX_RANDOM) getRandomValues(bytes.subarray(at, at + MAX_RANDOM));
  return view;
}

const drawBytes = (size: number): Buffer => randomFillSync(Buffer.alloc(size));

function drawInt(first: number, second?: number): number {
  const [min, max] = second === undefined ? [0, first] : [first, second];
  const range = max - min;
  if (!Number.isSafeInteger(range) || range <= 0 || range >= 2 ** 48)
    throw new RangeError("max - min must be an integer from 1 to 2^48 - 1");
  // Drawing again above the last whole multiple keeps every value equally likely.
  const limit = 2 ** 48 - (2 ** 48 % range);
  for (;;) {
    const drawn = drawBytes(6).readUIntBE(0, 6);
    if (drawn < limit) return min + (drawn % range);
  }
}

/** Returns the result, unless a callback comes last. */
const eitherWay =
  (work: (...args: never[]) => unknown) =>
  (...args: unknown[]): unknown =>
    typeof args.at(-1) === "function" ? withCallback(work)(...args) : work(...(args as never[]));

export const randomBytes = eitherWay(drawBytes);
export const randomInt = eitherWay(drawInt);
export const randomFill = withCallback(randomFillSync);

export function timingSafeEqual(first: ArrayBufferView, second: ArrayBufferView): boolean {
  const [a, b] = [asBuffer(first), asBuffer(second)];
  if (a.length !== b.length) throw new RangeError("Input buffers must have the same byte length");
  return a.reduce((difference, byte, at) => difference | (byte ^ b[at]), 0) === 0;
}

export default /* @__PURE__ */ mutable(self);
