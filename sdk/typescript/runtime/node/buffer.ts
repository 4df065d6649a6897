// The `buffer` package, with the engine's much faster UTF-8 and with base64url, which it lacks.

import library from "buffer/index.js";
import { addNewerMembers } from "./buffer/additions.ts";

const Buffer = library.Buffer as unknown as BufferConstructor;
type Buffer = globalThis.Buffer;

const decoder = new TextDecoder("utf-8", { ignoreBOM: true });
const encoder = new TextEncoder();
const { from, isEncoding } = Buffer;
const encode = Buffer.prototype.toString;

export const isUtf8Name = (encoding: unknown): boolean => encoding === "utf8" || encoding === "utf-8";

export const decodeUtf8 = (bytes: Uint8Array): string => decoder.decode(bytes);

/** A Buffer that shares the memory of `bytes`. */
export const asBuffer = (bytes: ArrayBufferView): Buffer =>
  Buffer.from(bytes.buffer as ArrayBuffer, bytes.byteOffset, bytes.byteLength);

Buffer.from = ((value: unknown, encoding?: unknown, length?: unknown) => {
  if (typeof value === "string" && (!encoding || isUtf8Name(encoding))) return asBuffer(encoder.encode(value));
  // The package would read half a pair of digits as a byte.
  if (typeof value === "string" && encoding === "hex") return from(value.split(/[^\da-f]/i, 1)[0], "hex");
  return Reflect.apply(from, Buffer, [value, plainBase64(encoding), length]);
}) as typeof from;

Buffer.isEncoding = ((encoding: string) => encoding === "base64url" || isEncoding(encoding)) as typeof isEncoding;

Buffer.prototype.toString = function (this: Buffer, encoding = "utf8", start = 0, end = this.length): string {
  if (isUtf8Name(encoding)) return decodeUtf8(this.subarray(Math.max(0, start), Math.max(0, end)));
  if (encoding !== "base64url") return encode.call(this, encoding, start, end);
  return encode.call(this, "base64", start, end).replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
};

const { byteLength } = Buffer;
const { write } = Buffer.prototype;
const plainBase64 = (argument: unknown): unknown => (argument === "base64url" ? "base64" : argument);

Buffer.byteLength = (value, encoding) => byteLength(value, plainBase64(encoding) as "utf8");

Buffer.prototype.write = function (this: Buffer, text: string, ...rest: unknown[]): number {
  return Reflect.apply(write, this, [text, ...rest.map(plainBase64)]);
};

addNewerMembers(Buffer);
globalThis.Buffer = Buffer;

export { Buffer };
export const { kMaxLength, SlowBuffer } = Object(library);
export const constants = { MAX_LENGTH: kMaxLength, MAX_STRING_LENGTH: 2 ** 30 - 2 };
export const { atob, Blob, btoa, File } = globalThis;

export function isUtf8(bytes: Uint8Array): boolean {
  try {
    new TextDecoder("utf-8", { fatal: true }).decode(bytes);
    return true;
  } catch {
    return false;
  }
}

export const isAscii = (bytes: Uint8Array): boolean => new Uint8Array(bytes).every((byte) => byte < 0x80);

export default { atob, Blob, Buffer, btoa, constants, File, isAscii, isUtf8, kMaxLength, SlowBuffer };
