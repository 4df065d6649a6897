import { bytesInUse } from "../linear-memory.ts";
import { mutable } from "./exports.ts";
import { ERRNOS } from "./fs/errors.ts";
import * as self from "./os.ts";
import { env, NO_HOME } from "./process.ts";

export const constants = { errno: ERRNOS };
export const EOL = "\n";
export const tmpdir = (): string => "/.toolcell-tmp";
export const homedir = (): string => env.HOME ?? NO_HOME;
export const hostname = (): string => "toolcell";
export const networkInterfaces = (): object => ({});
export const userInfo = () => ({ uid: -1, gid: -1, username: "toolcell", homedir: homedir(), shell: null });
/** All that WebAssembly can address. `memory_mib` is lower. */
export const totalmem = (): number => 2 ** 32;
export const freemem = (): number => totalmem() - bytesInUse();
export const uptime = (): number => performance.now() / 1e3;
/** Zeros, as in Node on a system that has no such figures. */
export const loadavg = (): number[] => [0, 0, 0];
export const platform = (): string => "wasi";
export const type = (): string => "WASI";
export const release = (): string => "0.2";
export const arch = (): string => "wasm32";
export const endianness = (): string => "LE";
export const availableParallelism = (): number => 1;
/** Empty, as in Node when it can learn nothing of the processors. */
export const cpus = (): object[] => [];

export default /* @__PURE__ */ mutable(self);
