// Permission bits, which come from toolcell's own interface, since WASI has none.

import { getMode, setMode } from "toolcell:tool/modes@0.1.0";
import type { Descriptor, EntryType } from "wasi:filesystem/preopens@0.2.12";
import { fsError, hasCode } from "./errors.ts";
import { at, isPreopened, type PathLike } from "./paths.ts";

export type Mode = number | string;

export const UMASK = 0o022;
const TYPES = { directory: 0o40000, "regular-file": 0o100000, "symbolic-link": 0o120000, unknown: 0 };
const USUAL = { directory: 0o755, "regular-file": 0o644, "symbolic-link": 0o777, unknown: 0 };

const bitsOf = (mode: Mode): number => (typeof mode === "string" ? Number.parseInt(mode, 8) : mode) & 0o7777;

export const usualMode = (type: EntryType): number => TYPES[type] | USUAL[type];

/** With the bits of its type, as `stat` gives it. */
export function modeAt(root: Descriptor, relative: string, type: EntryType): number {
  return isPreopened(root) && type !== "symbolic-link" ? TYPES[type] | getMode(relative) : usualMode(type);
}

export function chmodSync(path: PathLike, mode: Mode): void {
  try {
    at("chmod", path, (_, relative) => setMode(relative, bitsOf(mode)));
  } catch (error) {
    if (!hasCode(error, "EPERM")) throw error;
    const rule = "a tool cannot set special bits, keep the owner from reading, or open up what was there before";
    throw fsError("not-permitted", "chmod", path, rule);
  }
}

/** Gives a file or folder that was just made the mode that it was made with. */
export function applyFirstMode(path: PathLike, type: EntryType, mode: Mode | undefined): void {
  const wanted = mode === undefined ? USUAL[type] : bitsOf(mode) & ~UMASK;
  if (wanted !== USUAL[type]) chmodSync(path, wanted);
}
