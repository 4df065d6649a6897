// node:zlib, without Brotli.

import type { TransformCallback, TransformOptions } from "node:stream";
import { Z_FINISH, Z_FULL_FLUSH, Z_NO_FLUSH } from "pako";
import * as allConstants from "unenv/node/internal/zlib/constants";
import { defer } from "../web/timers.ts";
import { asBuffer, Buffer } from "./buffer.ts";
import { mutable, refuseOptions } from "./exports.ts";
import { Transform } from "./stream.ts";
import { Coder, type Kind, type Options } from "./zlib/coder.ts";
import * as self from "./zlib.ts";

type Input = string | ArrayBuffer | ArrayBufferView;
type Callback = (error: unknown, result?: Buffer) => void;

class ZlibStream extends Transform {
  bytesWritten = 0;
  readonly #coder: Coder;
  readonly #options: Options;
  /** Empty chunks that stand for a call of `flush`, so that it keeps its place among the writes. */
  readonly #flushes = new WeakMap<Buffer, number>();

  constructor(kind: Kind, options: Options = {}) {
    // A stream would take `flush` for a function.
    super({ ...options, flush: undefined } as TransformOptions);
    this.#coder = new Coder(kind, options);
    this.#options = options;
  }

  #run(input: Uint8Array, flush: number, done: TransformCallback): void {
    try {
      for (const chunk of this.#coder.write(input, flush)) this.push(chunk);
    } catch (error) {
      done(error as Error);
      return;
    }
    done();
  }

  override _transform(chunk: Buffer, _: string, done: TransformCallback): void {
    this.bytesWritten += chunk.length;
    this.#run(chunk, this.#flushes.get(chunk) ?? this.#options.flush ?? Z_NO_FLUSH, done);
  }

  override _flush(done: TransformCallback): void {
    this.#run(new Uint8Array(), this.#options.finishFlush ?? Z_FINISH, done);
  }

  flush(kind?: number | (() => void), done?: () => void): void {
    const mark = Buffer.alloc(0);
    this.#flushes.set(mark, typeof kind === "number" ? kind : Z_FULL_FLUSH);
    this.write(mark, typeof kind === "function" ? kind : done);
  }

  close(done?: () => void): void {
    if (done) this.once("close", done);
    this.destroy();
  }
}

function convert(kind: Kind, input: Input, options: Options = {}): Buffer {
  refuseOptions(options, ["info"], "there is no engine to return");
  const bytes = ArrayBuffer.isView(input) ? asBuffer(input) : Buffer.from(input as string);
  const { finishFlush = Z_FINISH, maxOutputLength = Number.POSITIVE_INFINITY } = options;
  const chunks: Buffer[] = [];
  let length = 0;
  for (const chunk of new Coder(kind, options).write(bytes, finishFlush)) {
    chunks.push(chunk);
    length += chunk.length;
    if (length > maxOutputLength) {
      const error = new RangeError(`Cannot create a Buffer larger than ${maxOutputLength} bytes`);
      throw Object.assign(error, { code: "ERR_BUFFER_TOO_LARGE" });
    }
  }
  return Buffer.concat(chunks);
}

/** Node has each kind as a class, a function that makes one, and a function in two forms. */
function formsOf(kind: Kind) {
  class OfKind extends ZlibStream {
    constructor(options?: Options) {
      super(kind, options);
    }
  }
  const create = (options?: Options) => new OfKind(options);
  const atOnce = (input: Input, options?: Options) => convert(kind, input, options);
  const withCallback = (input: Input, options: Options | Callback, callback = options as Callback) => {
    try {
      defer(callback, null, convert(kind, input, typeof options === "function" ? {} : options));
    } catch (error) {
      defer(callback, error);
    }
  };
  return [OfKind, create, atOnce, withCallback] as const;
}

export const [Deflate, createDeflate, deflateSync, deflate] = formsOf("Deflate");
export const [DeflateRaw, createDeflateRaw, deflateRawSync, deflateRaw] = formsOf("DeflateRaw");
export const [Gzip, createGzip, gzipSync, gzip] = formsOf("Gzip");
export const [Inflate, createInflate, inflateSync, inflate] = formsOf("Inflate");
export const [InflateRaw, createInflateRaw, inflateRawSync, inflateRaw] = formsOf("InflateRaw");
export const [Gunzip, createGunzip, gunzipSync, gunzip] = formsOf("Gunzip");
export const [Unzip, createUnzip, unzipSync, unzip] = formsOf("Unzip");
export const constants = { ...allConstants };

export default { ...constants, ...mutable(self) };
