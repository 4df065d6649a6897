// `cp`, whose filter may be asynchronous in all forms but the synchronous one.

import { dirname, join, resolve } from "../path.ts";
import { fsError } from "./errors.ts";
import { copyFileSync } from "./files.ts";
import { utimesSync } from "./metadata.ts";
import { nameOf, type PathLike } from "./paths.ts";
import { existsSync, lstatSync, mkdirSync, readdirSync, statSync } from "./tree.ts";

interface Options {
  recursive?: boolean;
  force?: boolean;
  errorOnExist?: boolean;
  dereference?: boolean;
  preserveTimestamps?: boolean;
  mode?: number;
  filter?: (from: string, to: string) => boolean | Promise<boolean>;
}

/** Copies a file, or makes a folder. Returns the names that are left to copy. */
function copyEntry(from: string, to: string, options: Options): string[] {
  const stats = options.dereference ? statSync(from) : lstatSync(from);
  if (stats?.isSymbolicLink())
    throw fsError("not-permitted", "cp", from, "a tool cannot make a link; pass `dereference`");
  if (stats?.isDirectory()) {
    if (!options.recursive) throw Object.assign(fsError("is-directory", "cp", from), { code: "ERR_FS_EISDIR" });
    if (`${resolve(to)}/`.startsWith(`${resolve(from)}/`)) {
      throw Object.assign(fsError("invalid", "cp", from, "cannot copy a directory into itself"), {
        code: "ERR_FS_CP_EINVAL",
      });
    }
    mkdirSync(dirname(to), { recursive: true });
    mkdirSync(to, { recursive: true, mode: stats.mode });
    return readdirSync(from) as string[];
  }
  if (options.force !== false || !existsSync(to)) {
    mkdirSync(dirname(to), { recursive: true });
    copyFileSync(from, to, options.mode);
    if (stats && options.preserveTimestamps) utimesSync(to, stats.atime, stats.mtime);
  } else if (options.errorOnExist) {
    throw Object.assign(fsError("exist", "cp", to), { code: "ERR_FS_CP_EEXIST" });
  }
  return [];
}

export function cpSync(source: PathLike, destination: PathLike, options: Options = {}): void {
  const [from, to] = [nameOf(source), nameOf(destination)];
  const isWanted = options.filter ? options.filter(from, to) : true;
  if (isWanted instanceof Promise) {
    throw Object.assign(new TypeError("the filter of cpSync must not return a promise"), {
      code: "ERR_INVALID_RETURN_VALUE",
    });
  }
  if (!isWanted) return;
  for (const name of copyEntry(from, to, options)) cpSync(join(from, name), join(to, name), options);
}

export async function cp(source: PathLike, destination: PathLike, options: Options = {}): Promise<void> {
  const [from, to] = [nameOf(source), nameOf(destination)];
  if (options.filter && !(await options.filter(from, to))) return;
  for (const name of copyEntry(from, to, options)) await cp(join(from, name), join(to, name), options);
}
