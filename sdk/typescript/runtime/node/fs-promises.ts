// node:fs/promises. The work is done at once, since the host's file calls do not wait.

import * as files from "./fs/files.ts";
import type { PathLike } from "./fs/paths.ts";
import * as tree from "./fs/tree.ts";

const promised =
  <A extends unknown[], T>(work: (...args: A) => T) =>
  async (...args: A): Promise<T> =>
    work(...args);

type Tail<F> = F extends (number: number, first: never, ...rest: infer R) => unknown ? R : never;

export async function open(path: PathLike, flag?: string) {
  const fd = files.openSync(path, flag);
  return {
    fd,
    close: async () => files.closeSync(fd),
    stat: async () => files.fstatSync(fd),
    truncate: async (length?: number) => files.truncateSync(fd, length),
    readFile: async (options?: files.Options) => files.readFileSync(fd, options),
    writeFile: async (data: files.Data, options?: files.Options) => files.writeFileSync(fd, data, options),
    read: async (buffer: ArrayBufferView, ...span: Tail<typeof files.readSync>) => ({
      bytesRead: files.readSync(fd, buffer, ...span),
      buffer,
    }),
    write: async (buffer: files.Data, ...span: Tail<typeof files.writeSync>) => ({
      bytesWritten: files.writeSync(fd, buffer, ...span),
      buffer,
    }),
  };
}

export const constants = files.constants;
export const access = promised(tree.accessSync);
export const appendFile = promised(files.appendFileSync);
export const copyFile = promised(files.copyFileSync);
export const cp = promised(tree.cpSync);
export const lstat = promised(tree.lstatSync);
export const mkdir = promised(tree.mkdirSync);
export const mkdtemp = promised(tree.mkdtempSync);
export const readdir = promised(tree.readdirSync);
export const readFile = promised(files.readFileSync);
export const readlink = promised(tree.readlinkSync);
export const realpath = promised(tree.realpathSync);
export const rename = promised(tree.renameSync);
export const rm = promised(tree.rmSync);
export const rmdir = promised(tree.rmdirSync);
export const stat = promised(tree.statSync);
export const truncate = promised(files.truncateSync);
export const unlink = promised(tree.unlinkSync);
export const writeFile = promised(files.writeFileSync);

export * as default from "./fs-promises.ts";
