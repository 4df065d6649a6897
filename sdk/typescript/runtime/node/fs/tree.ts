// The synchronous functions that look at and change directories.

import { belowWorkspace, isBelow } from "../../workspace.ts";
import { Buffer, isUtf8Name } from "../buffer.ts";
import { dirname, join, resolve } from "../path.ts";
import { ROOT, workspaceFolder } from "../process.ts";
import { Dirent, type StatOptions, type Stats, statsOf } from "./entries.ts";
import { fsError, hasCode } from "./errors.ts";
import { closeSync, openSync } from "./files.ts";
import { constants } from "./flags.ts";
import { applyFirstMode, type Mode, modeAt, usualMode } from "./modes.ts";
import { at, isAboveWorkspace, nameOf, type PathLike, using } from "./paths.ts";

const MAX_LINKS = 40;

function stat(syscall: "stat" | "lstat", path: PathLike, options?: StatOptions): Stats | undefined {
  if (isAboveWorkspace(path)) {
    const identity = { lower: BigInt(resolve(nameOf(path)).length), upper: 0n };
    return statsOf({ type: "directory", linkCount: 1n, size: 0n }, identity, usualMode("directory"), options);
  }
  try {
    const follow = { symlinkFollow: syscall === "stat" };
    return at(syscall, path, (root, relative) => {
      const found = root.statAt(follow, relative);
      return statsOf(found, root.metadataHashAt(follow, relative), modeAt(root, relative, found.type), options);
    });
  } catch (error) {
    if (options?.throwIfNoEntry === false && hasCode(error, "ENOENT", "ENOTDIR")) return undefined;
    throw error;
  }
}

export const statSync = (path: PathLike, options?: StatOptions) => stat("stat", path, options);
export const lstatSync = (path: PathLike, options?: StatOptions) => stat("lstat", path, options);

/** Write access is not tried, since a refused write would fail the whole call. */
export function accessSync(path: PathLike, mode = constants.F_OK): void {
  if (mode === constants.F_OK && isAboveWorkspace(path)) return;
  const { type } = at("access", path, (root, relative) => root.statAt({ symlinkFollow: true }, relative));
  if (mode & constants.X_OK && !(Number(statSync(path)?.mode) & 0o111)) throw fsError("access", "access", path);
  if (mode & constants.R_OK && type === "regular-file") closeSync(openSync(path));
}

export function existsSync(path: PathLike): boolean {
  try {
    accessSync(path);
    return true;
  } catch {
    return false;
  }
}

function list(folder: string): Dirent[] {
  const entries: Dirent[] = [];
  at("scandir", folder, (root, relative) =>
    using(root.openAt({ symlinkFollow: true }, relative, { directory: true }, { read: true }), (descriptor) =>
      using(descriptor.readDirectory(), (stream) => {
        for (let entry = stream.readDirectoryEntry(); entry; entry = stream.readDirectoryEntry()) {
          entries.push(new Dirent(entry.type, entry.name, folder));
        }
      }),
    ),
  );
  return entries.sort((a, b) => (a.name < b.name ? -1 : 1));
}

function encodedName(name: string, encoding?: string | null): string | Buffer {
  if (!encoding || isUtf8Name(encoding)) return name;
  return encoding === "buffer" ? Buffer.from(name) : Buffer.from(name).toString(encoding as "hex");
}

export function readdirSync(
  path: PathLike,
  options?: string | { withFileTypes?: boolean; recursive?: boolean },
): Dirent[] | (string | Buffer)[] {
  const { withFileTypes, recursive, encoding } = typeof options === "string" ? { encoding: options } : Object(options);
  const found: { entry: Dirent; name: string }[] = [];
  const add = (folder: string, prefix: string) => {
    for (const entry of list(folder)) found.push({ entry, name: prefix + entry.name });
  };
  add(nameOf(path), "");
  // The loop also visits what it appends.
  for (const { entry, name } of recursive ? found : []) {
    if (entry.isDirectory()) add(join(entry.parentPath, entry.name), `${name}/`);
  }
  return withFileTypes ? found.map(({ entry }) => entry) : found.map(({ name }) => encodedName(name, encoding));
}

/** With `recursive`, returns the first directory that it made. */
export function mkdirSync(path: PathLike, options?: Mode | { recursive?: boolean; mode?: Mode }): string | undefined {
  const name = nameOf(path);
  const make = () => {
    at("mkdir", name, (root, relative) => root.createDirectoryAt(relative));
    applyFirstMode(name, "directory", typeof options === "object" ? options?.mode : options);
  };
  if (!Object(options).recursive) return void make();
  // Looking first keeps a folder that exists, but may not be written, from counting as a refused write.
  const existing = statSync(name, { throwIfNoEntry: false });
  if (existing?.isDirectory()) return undefined;
  const first = existing || dirname(name) === name ? undefined : mkdirSync(dirname(name), options);
  make();
  return first ?? name;
}

export function mkdtempSync(prefix: string): string {
  const name = prefix + crypto.randomUUID().slice(0, 6);
  mkdirSync(name, 0o700);
  return name;
}

export function unlinkSync(path: PathLike): void {
  at("unlink", path, (root, relative) => root.unlinkFileAt(relative));
}

export function rmdirSync(path: PathLike, options?: { recursive?: boolean }): void {
  if (options?.recursive) rmSync(path, options);
  else at("rmdir", path, (root, relative) => root.removeDirectoryAt(relative));
}

export function rmSync(path: PathLike, { recursive, force }: { recursive?: boolean; force?: boolean } = {}): void {
  const name = nameOf(path);
  const remove = (target: string, entry: Dirent | Stats) => {
    if (!entry.isDirectory()) return unlinkSync(target);
    for (const child of list(target)) remove(`${target}/${child.name}`, child);
    rmdirSync(target);
  };
  const stats = lstatSync(name, { throwIfNoEntry: !force });
  if (stats?.isDirectory() && !recursive) {
    throw Object.assign(fsError("is-directory", "rm", name), { code: "ERR_FS_EISDIR" });
  }
  if (stats) remove(name, stats);
}

export function renameSync(from: PathLike, to: PathLike): void {
  const target = at("rename", to, (_, relative) => relative);
  at("rename", from, (root, relative) => root.renameAt(relative, root, target));
}

export function readlinkSync(path: PathLike): string {
  return at("readlink", path, (root, relative) => root.readlinkAt(relative));
}

export function realpathSync(path: PathLike): string {
  accessSync(path);
  // No link lies in the folders that are a tool's own.
  if (nameOf(path).startsWith("/.toolcell-") && !isBelow(ROOT, nameOf(path))) return resolve(nameOf(path));
  const root = workspaceFolder();
  let real = "/";
  let links = 0;
  const steps = resolve(nameOf(path)).split("/");
  for (let step = steps.shift(); step !== undefined; step = steps.shift()) {
    let next = join(real, step);
    // An alias is a link to the workspace.
    if (belowWorkspace(next) === "") next = root;
    if (!next.startsWith(`${root}/`) || !lstatSync(next)?.isSymbolicLink()) {
      real = next;
      continue;
    }
    if (++links > MAX_LINKS) throw fsError("loop", "realpath", path);
    const target = readlinkSync(next);
    if (target.startsWith("/")) real = "/";
    steps.unshift(...target.split("/"));
  }
  return real;
}
realpathSync.native = realpathSync;
