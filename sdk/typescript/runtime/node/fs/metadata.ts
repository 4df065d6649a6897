// Changes to a file's times and mode.

import type { NewTimestamp } from "wasi:filesystem/preopens@0.2.12";
import { fsError } from "./errors.ts";
import { at, nameOf, type PathLike } from "./paths.ts";
import { statSync } from "./tree.ts";

/** A date, or seconds since 1970. */
type Time = Date | number | string;

function timestampOf(time: Time): NewTimestamp {
  const milliseconds = time instanceof Date ? time.getTime() : Number(time) * 1e3;
  const seconds = Math.floor(milliseconds / 1e3);
  return {
    tag: "timestamp",
    val: { seconds: BigInt(seconds), nanoseconds: Math.floor((milliseconds - seconds * 1e3) * 1e6) },
  };
}

export function utimesSync(path: PathLike, accessed: Time, modified: Time): void {
  at("utime", path, (root, relative) =>
    root.setTimesAt({ symlinkFollow: true }, relative, timestampOf(accessed), timestampOf(modified)),
  );
}

/** WASI has no modes. Asking for the one that `stat` reports, before or after the usual umask, needs no change. */
export function chmodSync(path: PathLike, mode: number | string): void {
  const wanted = typeof mode === "string" ? Number.parseInt(mode, 8) : mode;
  if ((wanted & 0o7755) !== ((statSync(path)?.mode ?? 0) & 0o7777)) {
    throw fsError("unsupported", "chmod", nameOf(path), "a tool cannot change a file's mode");
  }
}
