// The host's functions. A tool that uses none of them does not import the interface.

import * as host from "toolcell:tool/host@0.1.0";
import { Failure } from "./failure.ts";
import { touch } from "./freshness.ts";
import type { Json } from "./tool.ts";

export interface Finished {
  status: number | null;
  stdout: string;
  stderr: string;
  /** The exact output, where it is not UTF-8. */
  stdoutBase64?: string;
  stderrBase64?: string;
}

function refusable<T>(code: string, ask: () => T): T {
  try {
    return ask();
  } catch (error) {
    const reason = Object(error).payload;
    throw typeof reason === "string" ? new Failure(code, reason) : error;
  }
}

export function config<T = Json>(): T {
  touch("the config");
  return JSON.parse(host.config());
}

export function progress(done: number, total?: number, message?: string): void {
  touch("progress");
  host.progress(done, total, message);
}

export function memory<T = Json>(): Partial<T> {
  touch("the memory");
  return JSON.parse(host.getMemory());
}

export function setMemory(value: object): void {
  touch("the memory");
  refusable("invalid_memory", () => host.setMemory(JSON.stringify(value) ?? "null"));
}

/** Runs a granted command, by its name and slots or by its whole command line. */
export function runCommand(command: string | string[], slots: Record<string, string | number> = {}): Finished {
  touch("a command");
  const texts = Object.entries(slots).map(([slot, value]) => [slot, String(value)]);
  const request = Array.isArray(command) ? { argv: command } : { name: command, slots: Object.fromEntries(texts) };
  return JSON.parse(refusable("denied", () => host.runCommand(JSON.stringify(request))));
}
