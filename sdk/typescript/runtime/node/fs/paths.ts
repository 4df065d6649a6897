// The rules of "Files" in wit/README.md: an absolute path is one on the host, never a guess.

import { type Descriptor, getDirectories } from "wasi:filesystem/preopens@0.2.12";
import { touch } from "../../freshness.ts";
import { belowWorkspace, isBelow } from "../../workspace.ts";
import { tmpdir } from "../os.ts";
import { env, NO_HOME, ROOT } from "../process.ts";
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
  if (isBelow(ROOT, name) || isBelow(SCRATCH, name)) return name;
  if (isBelow(SOURCE, name)) {
    throw fsError("no-entry", syscall, name, "the tool's source folder is not there during a call; import the file");
  }
  if (isBelow(NO_HOME, name)) throw fsError("no-entry", syscall, name, "a tool has no home folder");
  // Unset, it means that no file is granted. The host then refuses, and tells the person.
  if (env.TOOLCELL_WORKSPACE === undefined) return ROOT + name;
  const rest = belowWorkspace(name);
  if (rest !== undefined) return `${ROOT}/${rest}`;
  throw fsError("access", syscall, name, "it is outside the workspace; use a relative path");
}

/** The workspace's own path shows that these folders exist, though nothing else in them can be seen. */
export function isAboveWorkspace(path: PathLike): boolean {
  const name = nameOf(path);
  if (name[0] !== "/") return false;
  const root = env.TOOLCELL_WORKSPACE;
  return root !== undefined && belowWorkspace(name) === undefined && isBelow(name, root);
}

/** Runs `work` on the preopened workspace and the path within it, with Node's errors. */
export function at<T>(syscall: string, path: PathLike, work: (root: Descriptor, relative: string) => T): T {
  touch("files");
  const name = nameOf(path);
  const relative = inSandbox(name, syscall).slice(1);
  workspace ??= getDirectories().find(([, mounted]) => mounted === "/")?.[0];
  const root = workspace;
  if (!root) throw fsError("access", syscall, name);
  return attempt(syscall, name, () => work(root, relative));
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
