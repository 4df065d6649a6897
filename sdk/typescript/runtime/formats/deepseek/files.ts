// `ctx.fs`, on the files that the tool is granted.

import { lstatSync, readdirSync } from "../../node/fs/tree.ts";
import { pathToFileURL } from "../../node/fs/urls.ts";
import { join } from "../../node/path.ts";
import { isBelow } from "../../workspace.ts";
import { FsError } from "./dsh-fs.ts";
import { absolute, guarded, infoOf, type Target, targetOf } from "./targets.ts";
import { type Edit, editText, readBytes, readText, type WriteIntent, writeText } from "./text-files.ts";

function entryOf(folder: Target, name: string): object {
  const target = { ...targetOf(join(folder.targetKey, name)), displayPath: join(folder.displayPath, name) };
  const info = infoOf(target.targetKey);
  return {
    name,
    type: info?.type ?? "other",
    target,
    ...(info && { version: info.version }),
    ...(info?.type === "file" && { size: info.size }),
  };
}

function listDir(folder: Target): object[] {
  const info = infoOf(folder.targetKey);
  if (!info) throw new FsError(`"${folder.displayPath}" was not found`, "FS_NOT_FOUND");
  if (info.type !== "directory") throw new FsError(`"${folder.displayPath}" is not a directory`, "FS_NOT_DIRECTORY");
  const names = readdirSync(folder.targetKey) as string[];
  return names.sort(byName).map((name) => entryOf(folder, name));
}

/** Alphabetical whatever the case. A collator would add its tables to every plugin. */
function byName(one: string, other: string): number {
  const [first, second] = [one.toLowerCase(), other.toLowerCase()];
  if (first === second) return one < other ? 1 : -1;
  return first < second ? -1 : 1;
}

async function* chunksOf(text: string): AsyncIterable<string> {
  if (text) yield text;
}

/** A plain object, since plugins test it for methods that only some providers have. */
export const files = {
  sandboxMode: undefined,

  processPath: (target: Target) => target.targetKey,
  fileUrl: (target: Target) => pathToFileURL(target.targetKey).href,
  contains: (parent: Target, child: Target) => isBelow(parent.targetKey, child.targetKey),

  async resolve(path: string, options?: { cwd?: string; signal?: AbortSignal }) {
    return guarded("resolve", path, options?.signal, () => targetOf(absolute(path, options?.cwd)));
  },
  async stat(target: Target, signal?: AbortSignal) {
    return guarded("stat", target.displayPath, signal, () => infoOf(target.targetKey));
  },
  async lstat(path: string, options?: { cwd?: string }, signal?: AbortSignal) {
    return guarded("stat", path, signal, () => infoOf(absolute(path, options?.cwd), lstatSync));
  },
  async listDir(target: Target, signal?: AbortSignal) {
    return guarded("list", target.displayPath, signal, () => listDir(target));
  },
  async readText(target: Target, signal?: AbortSignal) {
    return guarded("read", target.displayPath, signal, () => readText(target));
  },
  async streamText(target: Target, signal?: AbortSignal) {
    return chunksOf(guarded("read", target.displayPath, signal, () => readText(target)));
  },
  async readBytes(target: Target, signal: AbortSignal | undefined, maxBytes: number) {
    return guarded("read", target.displayPath, signal, () => readBytes(target, maxBytes));
  },
  async writeText(target: Target, content: string, intent?: WriteIntent, signal?: AbortSignal) {
    return guarded("write", target.displayPath, signal, () => writeText(target, content, intent));
  },
  async editText(target: Target, edit: Edit, expected?: { version: string }, signal?: AbortSignal) {
    return guarded("edit", target.displayPath, signal, () => editText(target, edit, expected));
  },
};
