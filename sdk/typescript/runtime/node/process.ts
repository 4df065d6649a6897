import { getEnvironment } from "wasi:cli/environment@0.2.12";
import { touch } from "../freshness.ts";
import { defer } from "../web/timers.ts";

/** Names the workspace's root, and is never taken for a path on the host. */
export const ROOT = "/.toolcell-root";

const variables: Record<string, string> = {};
let isLoaded = false;

function loaded(): Record<string, string> {
  touch("the environment");
  if (!isLoaded) Object.assign(variables, Object.fromEntries(getEnvironment()));
  isLoaded = true;
  return variables;
}

// A proxy, so that a module in the snapshot can hold on to it and still see each call's values.
export const env: Record<string, string | undefined> = new Proxy(variables, {
  get: (_, name) => Reflect.get(loaded(), name),
  set: (_, name, value) => Reflect.set(loaded(), name, String(value)),
  has: (_, name) => Reflect.has(loaded(), name),
  deleteProperty: (_, name) => Reflect.deleteProperty(loaded(), name),
  ownKeys: () => Reflect.ownKeys(loaded()),
  getOwnPropertyDescriptor: (_, name) => Reflect.getOwnPropertyDescriptor(loaded(), name),
});

const stream = (method: "log" | "error") => ({
  isTTY: false,
  write(chunk: unknown): boolean {
    console[method](String(chunk).replace(/\n$/, ""));
    return true;
  },
});

function sinceStart(): bigint {
  return BigInt(Math.round(performance.now() * 1e6));
}

export const hrtime = Object.assign(
  ([seconds, nanoseconds] = [0, 0]): number[] => {
    const passed = Number(sinceStart()) - seconds * 1e9 - nanoseconds;
    return [Math.floor(passed / 1e9), passed % 1e9];
  },
  { bigint: sinceStart },
);

export function exit(status = 0): never {
  throw new Error(`process.exit(${status}) was called; return a value or throw instead`);
}

export const cwd = (): string => env.TOOLCELL_WORKSPACE ?? ROOT;
export const nextTick = defer;
export const stdout = stream("log");
export const stderr = stream("error");
export const emitWarning = (warning: unknown): void => console.warn(String(warning));
export const platform = "wasi";
export const arch = "wasm32";
export const argv: string[] = [];
export const version = "";
export const versions = {};

export default {
  arch,
  argv,
  cwd,
  emitWarning,
  env,
  exit,
  hrtime,
  nextTick,
  platform,
  stderr,
  stdout,
  version,
  versions,
};
