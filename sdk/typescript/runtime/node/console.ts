// node:console: the global console, and the class for one that writes to streams.

import type { InspectOptions } from "node:util";
import { coded, unsupported } from "./errors.ts";
import { formatWithOptions, inspect } from "./inspect.ts";

type Stream = { write(text: string): unknown };

interface Options {
  stdout: Stream;
  stderr?: Stream;
  colorMode?: boolean | "auto";
  inspectOptions?: InspectOptions;
  groupIndentation?: number;
}

export class Console {
  readonly #stdout: Stream;
  readonly #stderr: Stream;
  readonly #inspectOptions: InspectOptions;
  readonly #step: number;
  readonly #counts = new Map<string, number>();
  readonly #starts = new Map<string, number>();
  #depth = 0;

  constructor(first: Stream | Options, stderr?: Stream) {
    const options: Options = "write" in first ? { stdout: first, stderr } : first;
    if (typeof options.stdout?.write !== "function")
      throw coded(
        new TypeError("Console expects a writable stream instance for stdout"),
        "ERR_CONSOLE_WRITABLE_STREAM",
      );
    this.#stdout = options.stdout;
    this.#stderr = options.stderr ?? options.stdout;
    this.#inspectOptions = { colors: options.colorMode === true, ...options.inspectOptions };
    this.#step = options.groupIndentation ?? 2;
    // As in Node, a method works apart from its console.
    for (const name of Object.getOwnPropertyNames(Console.prototype)) {
      if (name !== "constructor") Object(this)[name] = Object(this)[name].bind(this);
    }
  }

  #print(stream: Stream, values: unknown[]): void {
    const indent = " ".repeat(this.#depth * this.#step);
    const text = formatWithOptions(this.#inspectOptions, ...values);
    stream.write(`${indent}${text.replaceAll("\n", `\n${indent}`)}\n`);
  }

  log(...values: unknown[]): void {
    this.#print(this.#stdout, values);
  }

  info(...values: unknown[]): void {
    this.#print(this.#stdout, values);
  }

  debug(...values: unknown[]): void {
    this.#print(this.#stdout, values);
  }

  warn(...values: unknown[]): void {
    this.#print(this.#stderr, values);
  }

  error(...values: unknown[]): void {
    this.#print(this.#stderr, values);
  }

  dir(value: unknown, options?: InspectOptions): void {
    this.#print(this.#stdout, [inspect(value, { customInspect: false, ...this.#inspectOptions, ...options })]);
  }

  trace(...values: unknown[]): void {
    const trace = { name: "Trace", message: formatWithOptions(this.#inspectOptions, ...values), stack: "" };
    Error.captureStackTrace(trace, Console.prototype.trace);
    this.error(trace.stack);
  }

  assert(condition: unknown, message?: unknown, ...rest: unknown[]): void {
    if (!condition) this.warn(message === undefined ? "Assertion failed" : `Assertion failed: ${message}`, ...rest);
  }

  group(...label: unknown[]): void {
    if (label.length > 0) this.log(...label);
    this.#depth++;
  }

  groupCollapsed(...label: unknown[]): void {
    this.group(...label);
  }

  groupEnd(): void {
    this.#depth = Math.max(0, this.#depth - 1);
  }

  count(label = "default"): void {
    const count = (this.#counts.get(label) ?? 0) + 1;
    this.#counts.set(label, count);
    this.log("%s: %d", label, count);
  }

  countReset(label = "default"): void {
    this.#counts.delete(label);
  }

  time(label = "default"): void {
    if (!this.#starts.has(label)) this.#starts.set(label, performance.now());
  }

  timeLog(label = "default", ...values: unknown[]): void {
    const start = this.#starts.get(label);
    if (start !== undefined) this.log("%s: %sms", label, Number((performance.now() - start).toFixed(3)), ...values);
  }

  timeEnd(label = "default"): void {
    this.timeLog(label);
    this.#starts.delete(label);
  }

  /** Node clears only a terminal. */
  clear(): void {}

  table(): never {
    throw unsupported("`table` of a Console");
  }
}

/** Looks the method up at each call, since a server's console is replaced after this loads. */
const globalMethod =
  (name: string) =>
  (...values: unknown[]): void =>
    Object(console)[name](...values);

export const assert = globalMethod("assert");
export const count = globalMethod("count");
export const debug = globalMethod("debug");
export const dir = globalMethod("dir");
export const error = globalMethod("error");
export const group = globalMethod("group");
export const groupEnd = globalMethod("groupEnd");
export const info = globalMethod("info");
export const log = globalMethod("log");
export const table = globalMethod("table");
export const time = globalMethod("time");
export const timeEnd = globalMethod("timeEnd");
export const trace = globalMethod("trace");
export const warn = globalMethod("warn");

export default Object.assign(console, { Console });
