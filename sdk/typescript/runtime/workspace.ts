// The workspace's paths on the host, and the paths that models send. `WorkspacePath` in the Rust
// SDK has the same rules.

import { Failure } from "./failure.ts";
import { env } from "./node/process.ts";

const REMEDY = "give a path relative to the workspace";

/** How a path can start whose sender is unlikely to mean a name in the workspace. */
const MISREADINGS: [start: RegExp, cause: string][] = [
  [/^~($|[/\\]|[a-z][\w.-]*[/\\])/i, "starts at a home folder, and ~ is not expanded"],
  [
    /^(\$[A-Z][A-Z\d_]*|\$\{[A-Za-z]\w*\}|\$env:[A-Za-z]\w*|%[A-Za-z]\w*%)($|[/\\])/,
    "starts with a variable, and variables are not expanded",
  ],
  [/^([a-z]:($|[/\\])|\\\\)/i, "is a Windows path"],
  [/^([a-z][a-z\d+.-]*:\/\/|file:\/)/i, "is a URL, not a path"],
];

const misreading = (path: string): string | undefined => MISREADINGS.find(([start]) => start.test(path))?.[1];

export const isBelow = (folder: string, name: string): boolean =>
  name === folder || name.startsWith(folder.endsWith("/") ? folder : `${folder}/`);

/** What follows the workspace's path, or the longest of its aliases, in an absolute path. */
export function belowWorkspace(name: string): string | undefined {
  const workspace = env.TOOLCELL_WORKSPACE;
  if (workspace === undefined) return undefined;
  const aliases = (env.TOOLCELL_WORKSPACE_ALIASES ?? "").split("\n").filter((alias) => alias.startsWith("/"));
  const matches = [workspace, ...aliases].filter((root) => isBelow(root, name));
  if (matches.length === 0) return undefined;
  const longest = Math.max(...matches.map((root) => root.length));
  return name.slice(longest).replace(/^\/+/, "");
}

function pathOfFileUrl(url: string): string {
  const refused = (cause: string) => new Failure("invalid_input", `${url} is a file URL ${cause}; ${REMEDY}`);
  const start = /^file:(\/\/(localhost)?(?=\/)|(?!\/\/))/i.exec(url);
  if (!start) throw refused("without an absolute path on this host");
  // Dropping that part could name another file.
  if (/[?#]/.test(url)) throw refused("with a query or a fragment");
  try {
    return decodeURIComponent(url.slice(start[0].length));
  } catch {
    throw refused("with a broken percent escape");
  }
}

function requireFile(path: string): void {
  if (path.split("/").every((part) => part === "" || part === ".")) {
    const message = "the path is empty or names the workspace itself; give a file's path, such as notes/a.txt";
    throw new Failure("is_a_folder", message);
  }
  if (path.endsWith("/") || path.endsWith("/.")) {
    const message = `${path} ends in a slash, so it names a folder; add a file's name, or drop the slash`;
    throw new Failure("is_a_folder", message);
  }
}

export function workspacePath(given: string, { file = false } = {}): string {
  let path = /^file:\//i.test(given) ? pathOfFileUrl(given) : given;
  const cause = misreading(path);
  if (cause) {
    throw new Failure("invalid_input", `${given} ${cause}; ${REMEDY}, or ./${given} if that name exists in it`);
  }
  const workspace = env.TOOLCELL_WORKSPACE;
  // Unset, it means that no file is granted. The host then refuses, and tells the person.
  if (path.startsWith("/") && workspace !== undefined) {
    const rest = belowWorkspace(path);
    if (rest === undefined) {
      throw new Failure("denied", `${given} is outside the workspace; give a path relative to ${workspace}`);
    }
    path = misreading(rest) ? `./${rest}` : rest;
  }
  if (file) requireFile(path);
  return path || ".";
}
