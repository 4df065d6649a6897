// node:readline for reading a stream by lines. A tool has no terminal.

import type { Readable } from "node:stream";
import { EventEmitter, on } from "./events.ts";
import { refuseOptions } from "./exports.ts";
import { StringDecoder } from "./string-decoder.ts";

type Options = { input: Readable; terminal?: boolean; signal?: AbortSignal };

export class Interface extends EventEmitter {
  readonly input: Readable;
  closed = false;
  readonly #decoder = new StringDecoder("utf8");
  #unfinished = "";
  #endedInReturn = false;

  constructor(options: Options) {
    super();
    refuseOptions(options, ["terminal"], "a tool has no terminal");
    this.input = options.input;
    this.input.on("data", this.#onData).on("end", this.#onEnd).on("error", this.#onError);
    options.signal?.addEventListener("abort", () => this.close());
    this.input.resume();
  }

  readonly #onData = (chunk: Buffer | string): void => {
    let text = typeof chunk === "string" ? chunk : this.#decoder.write(chunk);
    if (this.#endedInReturn && text.startsWith("\n")) text = text.slice(1);
    this.#endedInReturn = text.endsWith("\r");
    const lines = text.split(/\r\n|\n|\r/);
    lines[0] = this.#unfinished + lines[0];
    this.#unfinished = lines.pop() ?? "";
    for (const line of lines) this.emit("line", line);
  };

  readonly #onEnd = (): void => {
    if (this.#unfinished) this.emit("line", this.#unfinished);
    this.close();
  };

  readonly #onError = (error: Error): void => {
    this.emit("error", error);
  };

  pause(): this {
    this.input.pause();
    this.emit("pause");
    return this;
  }

  resume(): this {
    this.input.resume();
    this.emit("resume");
    return this;
  }

  close(): void {
    if (this.closed) return;
    this.closed = true;
    this.pause();
    this.input.off("data", this.#onData).off("end", this.#onEnd).off("error", this.#onError);
    this.emit("close");
  }

  async *[Symbol.asyncIterator](): AsyncGenerator<string> {
    if (this.closed) return;
    for await (const [line] of on(this, "line", { close: ["close"] })) yield line as string;
  }
}

export const createInterface = (options: Options | Readable): Interface =>
  new Interface("input" in options ? options : { input: options });

export default { createInterface, Interface };
