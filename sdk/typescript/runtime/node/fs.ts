// node:fs: the synchronous functions, and their forms with a callback.

import { defer } from "../web/timers.ts";
import { promised, withCallback } from "./callbacks.ts";
import { mutable } from "./exports.ts";
import * as copy from "./fs/copy.ts";
import { opendirSync } from "./fs/dir.ts";
import * as files from "./fs/files.ts";
import { constants } from "./fs/flags.ts";
import * as metadata from "./fs/metadata.ts";
import { chmodSync } from "./fs/modes.ts";
import type { PathLike } from "./fs/paths.ts";
import * as tree from "./fs/tree.ts";
import * as self from "./fs.ts";

export { cpSync } from "./fs/copy.ts";
export * from "./fs/dir.ts";
export { Dirent, Stats } from "./fs/entries.ts";
export * from "./fs/files.ts";
export * from "./fs/metadata.ts";
export * from "./fs/optional-streams.ts";
export * from "./fs/tree.ts";
export { default as promises } from "./fs-promises.ts";
export { chmodSync, constants };

/** `read` and `write` pass on their buffer too. */
const withBuffer =
  (work: (...args: never[]) => number) =>
  (...args: unknown[]): void => {
    const callback = args.pop() as (...results: unknown[]) => void;
    withCallback(work)(...args, (error: unknown, count = 0) => callback(error, count, args[1]));
  };

export function exists(path: PathLike, callback: (isThere: boolean) => void): void {
  defer(callback, tree.existsSync(path));
}
Object.defineProperty(exists, Symbol.for("nodejs.util.promisify.custom"), { value: promised(tree.existsSync) });

export const { F_OK, R_OK, W_OK, X_OK } = constants;
export const opendir = withCallback(opendirSync);
export const chmod = withCallback(chmodSync);
export const fchmod = withCallback(files.fchmodSync);
export const utimes = withCallback(metadata.utimesSync);
export const fsync = withCallback(files.fsyncSync);
export const fdatasync = fsync;
export const ftruncate = withCallback(files.truncateSync);
export const access = withCallback(tree.accessSync);
export const appendFile = withCallback(files.appendFileSync);
export const copyFile = withCallback(files.copyFileSync);
export const cp = withCallback(copy.cp);
export const lstat = withCallback(tree.lstatSync);
export const mkdir = withCallback(tree.mkdirSync);
export const mkdtemp = withCallback(tree.mkdtempSync);
export const readdir = withCallback(tree.readdirSync);
export const readFile = withCallback(files.readFileSync);
export const readlink = withCallback(tree.readlinkSync);
export const realpath = Object.assign(withCallback(tree.realpathSync), { native: withCallback(tree.realpathSync) });
export const rename = withCallback(tree.renameSync);
export const rm = withCallback(tree.rmSync);
export const rmdir = withCallback(tree.rmdirSync);
export const stat = withCallback(tree.statSync);
export const truncate = withCallback(files.truncateSync);
export const unlink = withCallback(tree.unlinkSync);
export const writeFile = withCallback(files.writeFileSync);
export const close = withCallback(files.closeSync);
export const fstat = withCallback(files.fstatSync);
export const open = withCallback(files.openSync);
export const read = withBuffer(files.readSync);
export const write = withBuffer(files.writeSync);

export default /* @__PURE__ */ mutable(self);
