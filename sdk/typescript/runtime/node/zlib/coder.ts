// Drives pako, which is a port of zlib, one piece of input at a time.

import * as pako from "pako";
import { asBuffer, type Buffer } from "../buffer.ts";

export type Kind = "Deflate" | "DeflateRaw" | "Gzip" | "Inflate" | "InflateRaw" | "Gunzip" | "Unzip";

export interface Options {
  level?: number;
  memLevel?: number;
  strategy?: number;
  windowBits?: number;
  dictionary?: Uint8Array;
  flush?: number;
  finishFlush?: number;
  maxOutputLength?: number;
  info?: boolean;
}

const CHUNK = 16384;
const GZIP_START = 0x1f;
const CODES = new Map<number, string>([
  [pako.Z_NEED_DICT, "Z_NEED_DICT"],
  [pako.Z_STREAM_ERROR, "Z_STREAM_ERROR"],
  [pako.Z_DATA_ERROR, "Z_DATA_ERROR"],
  [pako.Z_BUF_ERROR, "Z_BUF_ERROR"],
]);

const zlibError = (errno: number, message: string): Error =>
  Object.assign(new Error(message), { errno, code: CODES.get(errno) });

/** zlib takes the kind of header as a part of this number. */
function windowBitsOf(kind: Kind, bits: number): number {
  if (kind.endsWith("Raw")) return -bits;
  if (kind === "Unzip") return bits + 32;
  return kind.startsWith("G") ? bits + 16 : bits;
}

export class Coder {
  readonly #stream = new pako.ZStream();
  readonly #deflates: boolean;
  readonly #dictionary?: Uint8Array;
  /** A gzip file may hold several members, one after another. */
  readonly #hasMembers: boolean;
  isEnded = false;

  constructor(kind: Kind, { level = -1, memLevel = 8, strategy = 0, windowBits, dictionary }: Options) {
    this.#deflates = kind === "Gzip" || kind.startsWith("Deflate");
    this.#hasMembers = kind === "Gunzip" || kind === "Unzip";
    this.#dictionary = dictionary;
    const bits = windowBitsOf(kind, windowBits || 15);
    const status = this.#deflates
      ? pako.zlibDeflateInit2(this.#stream, level, 8, bits, memLevel, strategy as pako.Z_Strategy)
      : pako.zlibInflateInit2(this.#stream, bits);
    if (status !== pako.Z_OK) {
      throw Object.assign(new RangeError("an option of zlib is out of range"), { code: "ERR_OUT_OF_RANGE" });
    }
    if (dictionary && this.#deflates) pako.zlibDeflateSetDictionary(this.#stream, dictionary);
    if (dictionary && kind === "InflateRaw") pako.zlibInflateSetDictionary(this.#stream, dictionary);
  }

  #step(flush: pako.Z_FlushMode): number {
    if (this.#deflates) return pako.zlibDeflate(this.#stream, flush);
    const status = pako.zlibInflate(this.#stream, pako.Z_NO_FLUSH);
    if (status !== pako.Z_NEED_DICT) return status;
    if (!this.#dictionary) throw zlibError(status, "Missing dictionary");
    if (pako.zlibInflateSetDictionary(this.#stream, this.#dictionary) !== pako.Z_OK)
      throw zlibError(status, "Bad dictionary");
    return this.#step(flush);
  }

  *write(input: Uint8Array, flush: number): Generator<Buffer> {
    const stream = Object.assign(this.#stream, { input, next_in: 0, avail_in: input.length });
    do {
      if (this.isEnded) {
        if (!this.#hasMembers || input[stream.next_in] !== GZIP_START) return;
        pako.zlibInflateReset(stream);
      }
      Object.assign(stream, { output: new Uint8Array(CHUNK), next_out: 0, avail_out: CHUNK });
      const status = this.#step(flush as pako.Z_FlushMode);
      if (status < 0 && status !== pako.Z_BUF_ERROR) throw zlibError(status, stream.msg);
      this.isEnded = status === pako.Z_STREAM_END;
      if (stream.next_out > 0) yield asBuffer(stream.output.subarray(0, stream.next_out));
    } while (stream.avail_in > 0 || stream.avail_out === 0);
    if (flush === pako.Z_FINISH && !this.isEnded) throw zlibError(pako.Z_BUF_ERROR, "unexpected end of file");
  }
}
