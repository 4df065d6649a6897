// How `ctx.fs` names and describes files, and words its errors.

import type { Stats } from "../../node/fs/entries.ts";
import { hasCode } from "../../node/fs/errors.ts";
import { realpathSync, statSync } from "../../node/fs/tree.ts";
import { basename, dirname, join, resolve } from "../../node/path.ts";
import { cwd } from "../../node/process.ts";
import { FsError } from "./dsh-fs.ts";

export interface Target {
  /** The real path, which is the same for every way to reach the file. */
  targetKey: string;
  displayPath: string;
}

export interface Info {
  version: string;
  type: "file" | "directory" | "symlink" | "other";
  size: number;
}

const CODES = new Map([
  ["ENOENT", "FS_NOT_FOUND"],
  ["ENOTDIR", "FS_NOT_FOUND"],
  ["EACCES", "FS_PERMISSION_DENIED"],
  ["EPERM", "FS_PERMISSION_DENIED"],
]);

/** Runs `work`, and turns Node's errors into the harness's. */
export function guarded<T>(verb: string, path: string, signal: AbortSignal | undefined, work: () => T): T {
  if (signal?.aborted) throw new FsError(`${verb} aborted`, "FS_ABORTED");
  try {
    return work();
  } catch (cause) {
    if (cause instanceof FsError) throw cause;
    const { code, message } = Object(cause);
    throw new FsError(`cannot ${verb} "${path}": ${message}`, CODES.get(code) ?? "FS_IO_ERROR", { cause });
  }
}

export function absolute(path: string, from: string = cwd()): string {
  if (!path.trim()) throw new FsError("the path is empty", "FS_NOT_FOUND");
  return resolve(from, path);
}

/** A file that is not there yet has its place below the nearest folder that is. */
function realPathOf(path: string): string {
  try {
    return String(realpathSync(path));
  } catch (error) {
    // A path that is not granted still has a name. Using it is what fails.
    if (hasCode(error, "EACCES") || path === dirname(path)) return path;
    if (!hasCode(error, "ENOENT")) throw error;
    return join(realPathOf(dirname(path)), basename(path));
  }
}

export const targetOf = (path: string): Target => ({ targetKey: realPathOf(path), displayPath: path });

function typeOf(stats: Stats): Info["type"] {
  if (stats.isFile()) return "file";
  if (stats.isDirectory()) return "directory";
  return stats.isSymbolicLink() ? "symlink" : "other";
}

/** `undefined` if nothing is there. */
export function infoOf(path: string, stat = statSync): Info | undefined {
  try {
    const stats = stat(path) as Stats;
    return { version: `${stats.size}:${stats.mtimeMs}`, type: typeOf(stats), size: stats.size };
  } catch (error) {
    if (hasCode(error, "ENOENT", "ENOTDIR")) return undefined;
    throw error;
  }
}
