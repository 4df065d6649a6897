// What `stat` and `readdir` return.

import type { Datetime, EntryType, Identity, Stat } from "wasi:filesystem/preopens@0.2.12";

class Typed {
  readonly #type: EntryType;

  constructor(type: EntryType) {
    this.#type = type;
  }

  isFile(): boolean {
    return this.#type === "regular-file";
  }

  isDirectory(): boolean {
    return this.#type === "directory";
  }

  isSymbolicLink(): boolean {
    return this.#type === "symbolic-link";
  }
}

// The host shows no entry of these kinds.
for (const test of ["isBlockDevice", "isCharacterDevice", "isFIFO", "isSocket"]) {
  Object.defineProperty(Typed.prototype, test, { value: () => false });
}

export class Dirent extends Typed {
  readonly name: string;
  readonly parentPath: string;

  constructor(type: EntryType, name: string, parentPath: string) {
    super(type);
    this.name = name;
    this.parentPath = parentPath;
  }

  get path(): string {
    return this.parentPath;
  }
}

const milliseconds = (time?: Datetime): number => (time ? Number(time.seconds) * 1e3 + time.nanoseconds / 1e6 : 0);

export class Stats extends Typed {
  readonly size: number;
  readonly mode: number;
  readonly nlink: number;
  /** Together they tell files apart, but they are not the numbers that the host has. */
  readonly dev = 1;
  readonly ino: number;
  readonly atimeMs: number;
  readonly mtimeMs: number;
  readonly ctimeMs: number;
  readonly birthtimeMs: number;

  constructor(stat: Stat, identity: Identity, mode: number) {
    super(stat.type);
    this.ino = Number(BigInt.asUintN(53, identity.lower));
    this.size = Number(stat.size);
    this.mode = mode;
    this.nlink = Number(stat.linkCount);
    this.atimeMs = milliseconds(stat.dataAccessTimestamp);
    this.mtimeMs = milliseconds(stat.dataModificationTimestamp);
    this.ctimeMs = milliseconds(stat.statusChangeTimestamp);
    // As in Node on a file system that does not record it.
    this.birthtimeMs = this.ctimeMs;
  }

  get atime(): Date {
    return new Date(Math.round(Number(this.atimeMs)));
  }

  get mtime(): Date {
    return new Date(Math.round(Number(this.mtimeMs)));
  }

  get ctime(): Date {
    return new Date(Math.round(Number(this.ctimeMs)));
  }

  get birthtime(): Date {
    return new Date(Math.round(Number(this.birthtimeMs)));
  }
}

export type StatOptions = { throwIfNoEntry?: boolean; bigint?: boolean };

export function statsOf(stat: Stat, identity: Identity, mode: number, options?: StatOptions): Stats {
  const stats = new Stats(stat, identity, mode);
  if (!options?.bigint) return stats;
  const numbers = Object.entries(stats).map(([name, value]) => [name, BigInt(Math.floor(value))]);
  return Object.assign(stats, Object.fromEntries(numbers));
}
