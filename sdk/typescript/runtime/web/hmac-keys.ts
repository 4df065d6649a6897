// The engine's HMAC keys point to the bytes that they were imported from. Once the collector has moved
// or freed those, signatures are wrong, so each key gets bytes that stay where they are.

import { asBuffer, Buffer } from "../node/buffer.ts";

/** A buffer of this size is allocated outside the collector's heap. */
const UNMOVING_SIZE = 4096;

const keyBytes = new WeakMap<CryptoKey, Uint8Array>();
const { subtle } = crypto;
const importAsGiven = subtle.importKey.bind(subtle) as (...args: unknown[]) => Promise<CryptoKey>;

function bytesOf(format: string, data: unknown): Uint8Array {
  if (format === "jwk") return Buffer.from((data as JsonWebKey).k as string, "base64url");
  return ArrayBuffer.isView(data) ? asBuffer(data) : new Uint8Array(data as ArrayBuffer);
}

export async function importKey(
  format: string,
  data: unknown,
  algorithm: unknown,
  ...rest: unknown[]
): Promise<CryptoKey> {
  // This also checks the arguments.
  const asGiven = importAsGiven(format, data, algorithm, ...rest);
  if (String(Object(algorithm).name).toUpperCase() !== "HMAC") return asGiven;
  await asGiven;
  const given = bytesOf(format, data);
  const kept = new Uint8Array(new ArrayBuffer(given.length + UNMOVING_SIZE), 0, given.length);
  kept.set(given);
  const key = await importAsGiven("raw", kept, algorithm, ...rest);
  keyBytes.set(key, kept);
  return key;
}

Object.assign(subtle, { importKey });
