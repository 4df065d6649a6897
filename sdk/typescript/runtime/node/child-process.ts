// node:child_process, for commands that a person granted. There is no shell.

import { Failure } from "../failure.ts";
import { runCommand } from "../host.ts";
import { defer } from "../web/timers.ts";
import { Buffer } from "./buffer.ts";
import * as self from "./child-process.ts";
import { mutable } from "./exports.ts";
import { resolve } from "./path.ts";
import { env } from "./process.ts";

interface Options {
  encoding?: string | null;
  cwd?: string;
  env?: unknown;
  input?: unknown;
  shell?: unknown;
}

/** Node lets a caller leave out any of the arguments, the options and the callback. */
function sorted(rest: unknown[]) {
  return {
    args: (rest.find(Array.isArray) ?? []).map(String) as string[],
    options: (rest.find((item) => item && typeof item === "object" && !Array.isArray(item)) ?? {}) as Options,
    callback: rest.find((item) => typeof item === "function") as (() => void) | undefined,
  };
}

function run(file: string, rest: unknown[], defaultEncoding: string) {
  const { args, options } = sorted(rest);
  const refused = {
    shell: options.shell,
    input: options.input,
    env: options.env && options.env !== env,
    cwd: options.cwd && resolve(options.cwd) !== resolve("."),
  };
  const option = Object.entries(refused).find(([, isSet]) => isSet)?.[0];
  if (option)
    throw new Error(
      `the option \`${option}\` is not supported: a granted command runs in the workspace, as it was granted`,
    );

  const { status, stdout, stderr, stdoutBase64, stderrBase64 } = runCommand([file, ...args]);
  const { encoding = defaultEncoding } = options;
  const encoded = (text: string, exact?: string) => {
    const bytes = exact === undefined ? Buffer.from(text) : Buffer.from(exact, "base64");
    return !encoding || encoding === "buffer" ? bytes : bytes.toString(encoding as "utf8");
  };
  const result = { status, stdout: encoded(stdout, stdoutBase64), stderr: encoded(stderr, stderrBase64) };
  const cmd = [file, ...args].join(" ");
  const failure =
    status === 0 ? null : Object.assign(new Error(`Command failed: ${cmd}\n${stderr}`), result, { code: status, cmd });
  return { result, failure };
}

export function execFileSync(file: string, ...rest: unknown[]): string | Buffer {
  const { result, failure } = run(file, rest, "buffer");
  if (failure) throw failure;
  return result.stdout;
}

export function spawnSync(file: string, ...rest: unknown[]) {
  try {
    return run(file, rest, "buffer").result;
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    return { status: null, stdout: null, stderr: null, error };
  }
}

export function execFile(file: string, ...rest: unknown[]): void {
  const { callback = () => {} } = sorted(rest);
  try {
    const { result, failure } = run(file, rest, "utf8");
    defer(callback, failure, result.stdout, result.stderr);
  } catch (error) {
    defer(callback, error, "", "");
  }
}

Object.defineProperty(execFile, Symbol.for("nodejs.util.promisify.custom"), {
  async value(file: string, ...rest: unknown[]) {
    const { result, failure } = run(file, rest, "utf8");
    if (failure) throw failure;
    return { stdout: result.stdout, stderr: result.stderr };
  },
});

export default /* @__PURE__ */ mutable(self);
