// A server's standard streams and its exit. A client in the same instance is at their other end.

import { isObserving } from "../freshness.ts";
import { Buffer } from "../node/buffer.ts";
import { Console } from "../node/console.ts";
import process from "../node/process.ts";
import { Readable, Writable } from "../node/stream.ts";
import { StringDecoder } from "../node/string-decoder.ts";

const LAST_WORDS_LENGTH = 1200;
const CONSOLE_METHODS = ["log", "info", "debug", "warn", "error", "dir", "trace", "assert"] as const;

const toLogs = console.error.bind(console);

/** Thrown by `process.exit`, to unwind the code that called it. */
export class Exit extends Error {}

function lineWriter(fd: number, onLine: (line: string) => void): NodeJS.WritableStream {
  const decoder = new StringDecoder("utf8");
  let unfinished = "";
  const write = (chunk: string | Buffer, _: string, done: () => void) => {
    const lines = (typeof chunk === "string" ? chunk : decoder.write(chunk)).split("\n");
    lines[0] = unfinished + lines[0];
    unfinished = lines.pop() ?? "";
    for (const line of lines) onLine(line);
    done();
  };
  // Text stays text, which spares encoding and decoding every result.
  return Object.assign(new Writable({ decodeStrings: false, highWaterMark: 2 ** 30, write }), { fd });
}

export class Stdio {
  /** Gets each line of standard output, and returns whether it was a message. */
  onOutput: (line: string) => boolean = () => false;
  onExit: (status: number) => void = () => {};
  /** The status that the server has exited with, if it has. */
  status: number | undefined;
  lastWords = "";
  readonly #stdin = new Readable({ read() {} });
  /** What it said while the snapshot was made, which belongs in the logs of every call. */
  #early: string[] = [];

  /** Makes these the streams of `process` and of the console. */
  constructor() {
    const stdout = lineWriter(1, (line) => this.onOutput(line) || this.log(line));
    const stderr = lineWriter(2, (line) => this.log(line));
    const stdin = Object.assign(this.#stdin, { fd: 0, ref: () => this.#stdin, unref: () => this.#stdin });
    const exit = (status = Object(process).exitCode ?? 0): never => {
      if (this.status === undefined) {
        this.status = Number(status);
        this.onExit(this.status);
      }
      throw new Exit(`process.exit(${status}) was called`);
    };
    Object.assign(process, { stdin, stdout, stderr, exit });
    const streamed = new Console(stdout, stderr);
    for (const method of CONSOLE_METHODS) console[method] = streamed[method];
  }

  log(line: string): void {
    // What follows an exit is only the noise of unwinding.
    if (this.status !== undefined) return;
    if (line.trim()) this.lastWords = `${this.lastWords}\n${line}`.slice(-LAST_WORDS_LENGTH);
    if (isObserving()) this.#early.push(line);
    else toLogs(line);
  }

  logEarlyLines(): void {
    for (const line of this.#early.splice(0)) toLogs(line);
  }

  get isRead(): boolean {
    return this.#stdin.listenerCount("data") + this.#stdin.listenerCount("readable") > 0;
  }

  send(line: string): void {
    this.#stdin.push(Buffer.from(`${line}\n`));
  }
}
