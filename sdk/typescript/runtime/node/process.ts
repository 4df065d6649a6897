import EventEmitter from "events/events.js";
import { bytesInUse } from "../linear-memory.ts";
import { processEvents } from "../uncaught.ts";
import { defer } from "../web/timers.ts";
import { env } from "./env.ts";

export { env };

/** Names the workspace's root, and is never taken for a path on the host. */
export const ROOT = "/.toolcell-root";

/** Stands for the home folder unless the operator sets `HOME`. Nothing is there. */
export const NO_HOME = "/.toolcell-home";

/** The tool's private store, which is its home folder where it is granted. */
export const STORE = "/.toolcell-store";

/** Each write becomes a line of the call's logs. */
const stream = (fd: number, method: "log" | "error") =>
  Object.assign(new EventEmitter(), {
    fd,
    isTTY: false,
    writable: true,
    write(chunk: string | Uint8Array, ...rest: unknown[]): boolean {
      const text = typeof chunk === "string" ? chunk : new TextDecoder().decode(chunk);
      console[method](text.replace(/\n$/, ""));
      const done = rest.at(-1);
      if (typeof done === "function") defer(done as () => void);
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

/** The mask behind the modes that `stat` reports. */
export function umask(mask?: number): number {
  if (mask !== undefined) throw new Error("setting the umask is not supported");
  return 0o022;
}

/** Where `chdir` has led, if it was called. */
export let changedFolder: string | undefined;

export function changeFolder(absolute: string | undefined): void {
  changedFolder = absolute;
}

/** The engine tells only the size of its whole memory. */
export const memoryUsage = Object.assign(
  () => ({ rss: bytesInUse(), heapTotal: bytesInUse(), heapUsed: bytesInUse(), external: 0, arrayBuffers: 0 }),
  { rss: bytesInUse },
);

export const workspaceFolder = (): string => env.TOOLCELL_WORKSPACE ?? ROOT;
export const cwd = (): string => changedFolder ?? workspaceFolder();
export const nextTick = defer;
export const stdout = stream(1, "log");
export const stderr = stream(2, "error");
export const emitWarning = (warning: unknown): void => console.warn(String(warning));
export const platform = "wasi";
export const arch = "wasm32";
export const argv: string[] = [];
export const execArgv: string[] = [];
export const pid = 1;
export const uptime = (): number => performance.now() / 1e3;
/** The Node that this runtime follows. Packages choose their code by it. */
export const versions = { node: "20.19.0" };
export const version = `v${versions.node}`;

export default Object.assign(processEvents, {
  [Symbol.toStringTag]: "process",
  execArgv,
  pid,
  umask,
  uptime,
  arch,
  argv,
  cwd,
  emitWarning,
  env,
  exit,
  hrtime,
  memoryUsage,
  nextTick,
  platform,
  stderr,
  stdout,
  version,
  versions,
});
