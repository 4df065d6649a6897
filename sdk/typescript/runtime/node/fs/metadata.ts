// Changes to a file's times.

import type { NewTimestamp } from "wasi:filesystem/preopens@0.2.12";
import { at, type PathLike } from "./paths.ts";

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
