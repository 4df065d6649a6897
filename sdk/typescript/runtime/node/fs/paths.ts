// The rules of "Files" in wit/README.md: an absolute path is one on the host, never a guess.

import { type Descriptor, getDirectories } from "wasi:filesystem/preopens@0.2.12";
import { touch } from "../../freshness.ts";
import { belowWorkspace, isBelow } from "../../workspace.ts";
import { tmpdir } from "../os.ts";
import { changedFolder, env, NO_HOME, ROOT, STORE } from "../process.ts";
import { attempt, fsError } from "./errors.ts";
import { fileURLToPath } from "./urls.ts";

export type PathLike = string | URL | Uint8Array;

const SCRATCH = tmpdir();
const SOURCE = "/.toolcell-source";

let workspace: Descriptor | undefined;

export function nameOf(path: PathLike): string {
  if (typeof path === "string") return path;
  if (path instanceof URL) return fileURLToPath(path);
  if (path instanceof Uint8Array) return new TextDecoder().decode(path);
  throw Object.assign(new TypeError(`a path must be a string, not ${typeof path}`), { code: "ERR_INVALID_ARG_TYPE" });
}

/** The path as the host should get it, with a leading `/`. */
function inSandbox(name: string, syscall: string): string {
  if (name === "") throw fsError("no-entry", syscall, name);
  if (name[0] !== "/") return `${ROOT}/${name}`;
  if (isBelow(ROOT, name) || isBelow(SCRATCH, name) || isBelow(STORE, name)) return name;
  if (isBelow(SOURCE, name)) {
    throw fsError("no-entry", syscall, name, "the tool's source folder is not there during a call; import the file");
  }
  if (isBelow(NO_HOME, name))
    throw fsError("no-entry", syscall, name, "a tool has no home folder unless it is granted a store");
  // Unset, it means that no file is granted. The host then refuses, and tells the person.
  if (env.TOOLCELL_WORKSPACE === undefined) return ROOT + name;
  const rest = belowWorkspace(name);
  if (rest !== undefined) return `${ROOT}/${rest}`;
  throw fsError("access", syscall, name, "it is outside the workspace; use a relative path");
}

/** The workspace's own path shows that these folders exist, though nothing else in them can be seen. */
export function isAboveWorkspace(path: PathLike): boolean {
  const name = nameOf(path);
  if (name[0] !== "/" || name.startsWith("/.toolcell-")) return false;
  const root = env.TOOLCELL_WORKSPACE;
  return root !== undefined && belowWorkspace(name) === undefined && isBelow(name, root);
}

/** A folder that stands in for the preopened one, and a path within it. */
export type Place = [root: Descriptor, relative: string];

/** A server has folders of its own. This finds an absolute path in them, if it lies there. */
export const mounts: { find?: (name: string, writes: boolean) => Place | undefined } = {};

const WRITING_CALLS = ["chmod", "mkdir", "rename", "rmdir", "unlink", "utime"];

export function preopened(): Descriptor {
  touch("files");
  workspace ??= getDirectories().find(([, mounted]) => mounted === "/")?.[0];
  if (!workspace) throw { payload: "access" };
  return workspace;
}

export const isPreopened = (root: Descriptor): boolean => root === workspace;

/** Runs `work` on the folder that holds a path and the path within it, with Node's errors. */
export function at<T>(
  syscall: string,
  path: PathLike,
  work: (root: Descriptor, relative: string) => T,
  writes = WRITING_CALLS.includes(syscall),
): T {
  const name = nameOf(path);
  const whole = name && name[0] !== "/" && changedFolder ? `${changedFolder}/${name}` : name;
  return attempt(syscall, name, () => {
    const place = mounts.find?.(whole, writes) ?? [preopened(), inSandbox(whole, syscall).slice(1)];
    return work(...place);
  });
}

const DISPOSE = Object(Symbol).dispose ?? Symbol.for("dispose");

/** The collector would close a handle too late for the limit on open files. */
export function release(resource: object): void {
  (resource as Record<symbol, () => void>)[DISPOSE]();
}

export function using<R extends object, T>(resource: R, work: (resource: R) => T): T {
  try {
    return work(resource);
  } finally {
    release(resource);
  }
}
