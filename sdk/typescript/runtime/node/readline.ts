// node:readline for reading a stream by lines. A tool has no terminal.

import type { Readable, Writable } from "node:stream";
import { coded } from "./errors.ts";
import { EventEmitter, on } from "./events.ts";
import { refuseOptions } from "./exports.ts";
import { StringDecoder } from "./string-decoder.ts";

export interface Options {
  input: Readable;
  output?: Writable;
  prompt?: string;
  terminal?: boolean;
  signal?: AbortSignal;
}

type Answer = (line: string) => void;
type QuestionOptions = { signal?: AbortSignal };

export class Interface extends EventEmitter {
  readonly input: Readable;
  readonly output?: Writable;
  readonly terminal = false;
  closed = false;
  #prompt: string;
  #answer?: Answer;
  readonly #decoder = new StringDecoder("utf8");
  #unfinished = "";
  #endedInReturn = false;

  constructor(options: Options) {
    super();
    refuseOptions(options, ["terminal"], "a tool has no terminal");
    this.input = options.input;
    this.output = options.output;
    this.#prompt = options.prompt ?? "> ";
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
    for (const line of lines) this.#onLine(line);
  };

  #onLine(line: string): void {
    const answer = this.#answer;
    this.#answer = undefined;
    if (answer) answer(line);
    else this.emit("line", line);
  }

  readonly #onEnd = (): void => {
    if (this.#unfinished) this.emit("line", this.#unfinished);
    this.close();
  };

  readonly #onError = (error: Error): void => {
    this.emit("error", error);
  };

  getPrompt(): string {
    return this.#prompt;
  }

  setPrompt(prompt: string): void {
    this.#prompt = prompt;
  }

  prompt(): void {
    this.input.resume();
    this.output?.write(this.#prompt);
  }

  question(query: string, options?: QuestionOptions | Answer, answer?: Answer): void {
    if (this.closed) throw coded(new Error("readline was closed"), "ERR_USE_AFTER_CLOSE");
    const signal = typeof options === "function" ? undefined : options?.signal;
    const callback = typeof options === "function" ? options : answer;
    if (signal?.aborted) return;
    signal?.addEventListener("abort", () => {
      if (this.#answer === callback) this.#answer = undefined;
    });
    this.#answer ??= callback;
    this.input.resume();
    this.output?.write(query);
  }

  /** Adds `text` to what was read. */
  write(text: Buffer | string): void {
    this.#onData(text);
  }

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

export const createInterface = (source: Options | Readable, output?: Writable): Interface =>
  new Interface("input" in source ? source : { input: source, output });

export default { createInterface, Interface };
