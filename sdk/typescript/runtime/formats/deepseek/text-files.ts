// How `ctx.fs` reads, writes and edits a file.

import { readFileSync, writeFileSync } from "../../node/fs/files.ts";
import { mkdirSync } from "../../node/fs/tree.ts";
import { dirname } from "../../node/path.ts";
import { FsError } from "./dsh-fs.ts";
import { type Info, infoOf, type Target } from "./targets.ts";

export type WriteIntent = { kind: "createIfAbsent" } | { kind: "replaceIfVersion"; version: string };

export interface Edit {
  oldString: string;
  newString: string;
  replaceAll: boolean;
}

interface Change {
  version: string | undefined;
  before: string | null;
  after: string;
}

/** A zero among this many bytes marks a file as binary. */
const SAMPLE_BYTES = 8192;

const withLineFeeds = (text: string): string => text.replaceAll("\r\n", "\n");

function fault(target: Target, code: string, problem: string): FsError {
  return new FsError(`"${target.displayPath}" ${problem}`, code);
}

/** `undefined` if nothing is there. */
function fileInfo(target: Target): Info | undefined {
  const info = infoOf(target.targetKey);
  if (info && info.type !== "file") throw fault(target, "FS_NOT_REGULAR_FILE", "is not a regular file");
  return info;
}

function requireVersion(target: Target, info: Info | undefined, version: string | undefined): void {
  if (!info || (version !== undefined && info.version !== version)) {
    throw fault(target, "FS_STALE_VERSION", "has changed since it was read, or is not there");
  }
}

export function readBytes(target: Target, maxBytes = Number.POSITIVE_INFINITY): Uint8Array {
  const info = fileInfo(target);
  if (!info) throw fault(target, "FS_NOT_FOUND", "was not found");
  if (info.size > maxBytes) throw fault(target, "FS_TOO_LARGE", `has more than ${maxBytes} bytes`);
  return readFileSync(target.targetKey) as Uint8Array;
}

function decode(bytes: Uint8Array): string | undefined {
  if (bytes.subarray(0, SAMPLE_BYTES).includes(0)) return undefined;
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  } catch {
    return undefined;
  }
}

export function readText(target: Target): string {
  const text = decode(readBytes(target));
  if (text === undefined) throw fault(target, "FS_NOT_TEXT", "is not UTF-8 text");
  return text;
}

export function writeText(target: Target, content: string, intent?: WriteIntent): Change & { operation: string } {
  const info = fileInfo(target);
  if (intent?.kind === "replaceIfVersion") requireVersion(target, info, intent.version);
  if (intent?.kind === "createIfAbsent" && info) throw fault(target, "FS_NOT_OBSERVED", "exists; read it first");
  const before = info && decode(readBytes(target));
  if (!infoOf(dirname(target.targetKey))) mkdirSync(dirname(target.targetKey), { recursive: true });
  writeFileSync(target.targetKey, content);
  return {
    operation: info ? "update" : "create",
    version: infoOf(target.targetKey)?.version,
    before: before === undefined ? null : withLineFeeds(before),
    after: withLineFeeds(content),
  };
}

/** Matches whatever the line endings are, and writes those that most of the file's lines had. */
export function editText(target: Target, edit: Edit, expected?: { version: string }): Change {
  requireVersion(target, fileInfo(target), expected?.version);
  const original = readText(target);
  const before = withLineFeeds(original);
  const pieces = edit.oldString ? before.split(withLineFeeds(edit.oldString)) : [before];
  if (pieces.length === 1) throw fault(target, "FS_EDIT_NOT_FOUND", "does not have the text to replace");
  if (pieces.length > 2 && !edit.replaceAll) {
    throw fault(target, "FS_AMBIGUOUS_EDIT", `has the text to replace ${pieces.length - 1} times`);
  }
  const after = pieces.join(withLineFeeds(edit.newString));
  const returns = original.length - before.length;
  const lineEnds = before.split("\n").length - 1;
  writeFileSync(target.targetKey, returns * 2 > lineEnds ? after.replaceAll("\n", "\r\n") : after);
  return { version: infoOf(target.targetKey)?.version, before, after };
}
