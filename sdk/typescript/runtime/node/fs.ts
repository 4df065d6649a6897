// node:fs: the synchronous functions, and their forms with a callback.

import { defer } from "../web/timers.ts";
import * as files from "./fs/files.ts";
import * as tree from "./fs/tree.ts";

export { Dirent, Stats } from "./fs/entries.ts";
export * from "./fs/files.ts";
export * from "./fs/tree.ts";
export * as promises from "./fs-promises.ts";

const withCallback =
  (work: (...args: never[]) => unknown) =>
  (...args: unknown[]): void => {
    const callback = args.pop() as () => void;
    if (typeof callback !== "function") throw new TypeError("the last argument must be a callback");
    try {
      defer(callback, null, work(...(args as never[])));
    } catch (error) {
      defer(callback, error);
    }
  };

export const access = withCallback(tree.accessSync);
export const appendFile = withCallback(files.appendFileSync);
export const copyFile = withCallback(files.copyFileSync);
export const cp = withCallback(tree.cpSync);
export const lstat = withCallback(tree.lstatSync);
export const mkdir = withCallback(tree.mkdirSync);
export const mkdtemp = withCallback(tree.mkdtempSync);
export const readdir = withCallback(tree.readdirSync);
export const readFile = withCallback(files.readFileSync);
export const readlink = withCallback(tree.readlinkSync);
export const realpath = withCallback(tree.realpathSync);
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
export const read = withCallback(files.readSync);
export const write = withCallback(files.writeSync);

export * as default from "./fs.ts";
