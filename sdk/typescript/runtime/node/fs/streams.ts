// `createReadStream` and `createWriteStream`.

import { Buffer } from "../buffer.ts";
import { Readable, Writable } from "../stream.ts";
import { closeSync, openSync, readSync, writeSync } from "./files.ts";
import type { PathLike } from "./paths.ts";

interface Settings {
  flags?: string | number;
  mode?: number;
  encoding?: BufferEncoding;
  fd?: number | { fd: number };
  autoClose?: boolean;
  start?: number;
  end?: number;
  highWaterMark?: number;
  signal?: AbortSignal;
}

export type Options = Settings | BufferEncoding;
type Done = (error?: Error | null) => void;

const settingsOf = (options: Options = {}): Settings => (typeof options === "string" ? { encoding: options } : options);

function attempt(work: () => void, done: Done): void {
  try {
    work();
  } catch (error) {
    done(error as Error);
    return;
  }
  done();
}

/** What both kinds of stream do with their file. */
function fileHandling(path: PathLike, { fd, flags, mode, autoClose = true }: Settings, usualFlags: string) {
  type Self = (ReadStream | WriteStream) & NodeJS.EventEmitter;
  return {
    autoDestroy: autoClose,
    construct(this: unknown, done: Done): void {
      const stream = this as Self;
      attempt(() => {
        stream.fd =
          typeof fd === "object" && fd ? fd.fd : ((fd as number) ?? openSync(path, flags ?? usualFlags, mode));
        stream.pending = false;
        if (typeof fd !== "number") stream.emit("open", stream.fd);
        stream.emit("ready");
      }, done);
    },
    destroy(this: unknown, error: Error | null, done: (error: Error | null) => void): void {
      const stream = this as Self;
      attempt(
        () => stream.fd !== null && closeSync(stream.fd),
        (closing) => done(error ?? closing ?? null),
      );
      stream.fd = null;
    },
  };
}

export class ReadStream extends Readable {
  readonly path: PathLike;
  fd: number | null = null;
  pending = true;
  bytesRead = 0;
  readonly #settings: Settings;

  constructor(path: PathLike, options?: Options) {
    const settings = settingsOf(options);
    super({ ...settings, highWaterMark: settings.highWaterMark ?? 65536, ...fileHandling(path, settings, "r") });
    this.path = path;
    this.#settings = settings;
  }

  override _read(size: number): void {
    const { start, end = Number.POSITIVE_INFINITY } = this.#settings;
    const position = (start ?? 0) + this.bytesRead;
    const chunk = Buffer.alloc(Math.max(0, Math.min(size, end + 1 - position)));
    const length = readSync(this.fd ?? -1, chunk, 0, chunk.length, start === undefined ? null : position);
    this.bytesRead += length;
    // Later, as in Node: a listener that throws must not be taken for a failed read.
    queueMicrotask(() => this.push(length > 0 ? chunk.subarray(0, length) : null));
  }

  close(done?: () => void): void {
    if (done) this.once("close", done);
    this.destroy();
  }
}

export class WriteStream extends Writable {
  readonly path: PathLike;
  fd: number | null = null;
  pending = true;
  bytesWritten = 0;
  readonly #start?: number;

  constructor(path: PathLike, options?: Options) {
    const settings = settingsOf(options);
    super({ ...settings, defaultEncoding: settings.encoding ?? "utf8", ...fileHandling(path, settings, "w") });
    this.path = path;
    this.#start = settings.start;
  }

  override _write(chunk: Buffer, _: string, done: Done): void {
    const position = this.#start === undefined ? null : this.#start + this.bytesWritten;
    attempt(() => {
      this.bytesWritten += writeSync(this.fd ?? -1, chunk, 0, chunk.length, position);
    }, done);
  }

  close(done?: () => void): void {
    if (done && this.closed) queueMicrotask(done);
    else if (done) this.once("close", done);
    this.end();
  }
}
