// node:fs/promises. The work is done at once, since the host's file calls do not wait.

import { promised } from "./callbacks.ts";
import { mutable } from "./exports.ts";
import { opendirSync } from "./fs/dir.ts";
import type { StatOptions } from "./fs/entries.ts";
import * as files from "./fs/files.ts";
import type { Flag } from "./fs/flags.ts";
import * as metadata from "./fs/metadata.ts";
import { chmodSync, type Mode } from "./fs/modes.ts";
import { createReadStream, createWriteStream } from "./fs/optional-streams.ts";
import type { PathLike } from "./fs/paths.ts";
import * as tree from "./fs/tree.ts";
import * as self from "./fs-promises.ts";

type Tail<F> = F extends (number: number, first: never, ...rest: infer R) => unknown ? R : never;

export async function open(path: PathLike, flag?: Flag, mode?: Mode) {
  const fd = files.openSync(path, flag, mode);
  let isOpen = true;
  const close = async () => {
    if (isOpen) files.closeSync(fd);
    isOpen = false;
  };
  const closedBy = <S extends NodeJS.EventEmitter>(stream: S): S =>
    stream.once("close", () => {
      isOpen = false;
    });
  return {
    fd,
    close,
    [Symbol.asyncDispose]: close,
    stat: async (options?: StatOptions) => files.fstatSync(fd, options),
    chmod: async (bits: Mode) => files.fchmodSync(fd, bits),
    datasync: async () => files.fsyncSync(fd),
    sync: async () => files.fsyncSync(fd),
    createReadStream: (options?: object) => closedBy(createReadStream(path, { ...options, fd })),
    createWriteStream: (options?: object) => closedBy(createWriteStream(path, { ...options, fd })),
    appendFile: async (data: files.Data, options?: files.Options) => files.writeFileSync(fd, data, options),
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

/** Also takes the data in pieces, such as a stream's. */
export async function writeFile(
  path: PathLike,
  data: files.Data | Iterable<files.Data> | AsyncIterable<files.Data>,
  options?: files.Options,
): Promise<void> {
  const isInPieces =
    typeof data === "object" && !ArrayBuffer.isView(data) && (Symbol.iterator in data || Symbol.asyncIterator in data);
  if (!isInPieces) return files.writeFileSync(path, data as files.Data, options);
  const fd = files.openSync(path, Object(options).flag ?? "w", Object(options).mode);
  try {
    for await (const piece of data) files.writeFileSync(fd, piece, options);
  } finally {
    files.closeSync(fd);
  }
}

export { cp } from "./fs/copy.ts";
export { constants } from "./fs/flags.ts";
export const opendir = promised(opendirSync);
export const chmod = promised(chmodSync);
export const utimes = promised(metadata.utimesSync);
export const access = promised(tree.accessSync);
export const appendFile = promised(files.appendFileSync);
export const copyFile = promised(files.copyFileSync);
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

export default /* @__PURE__ */ mutable(self);
