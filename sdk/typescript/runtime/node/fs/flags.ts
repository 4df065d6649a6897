// How a file is opened. The numbers are Linux's.

import type { Access, OpenFlags } from "wasi:filesystem/preopens@0.2.12";

export const constants = {
  F_OK: 0,
  X_OK: 1,
  W_OK: 2,
  R_OK: 4,
  COPYFILE_EXCL: 1,
  O_RDONLY: 0,
  O_WRONLY: 1,
  O_RDWR: 2,
  O_CREAT: 64,
  O_EXCL: 128,
  O_TRUNC: 512,
  O_APPEND: 1024,
  O_NOFOLLOW: 131072,
  S_IFMT: 0o170000,
  S_IFREG: 0o100000,
  S_IFDIR: 0o40000,
  S_IFLNK: 0o120000,
};

export type Flag = string | number;

const { O_RDONLY, O_WRONLY, O_RDWR, O_CREAT, O_EXCL, O_TRUNC, O_APPEND, O_NOFOLLOW } = constants;
const KNOWN = O_WRONLY | O_RDWR | O_CREAT | O_EXCL | O_TRUNC | O_APPEND | O_NOFOLLOW;
const LETTERS: Record<string, number> = { w: O_CREAT | O_TRUNC, a: O_CREAT | O_APPEND, x: O_EXCL };

function bitsOf(flag: string): number {
  let bits = flag.endsWith("+") ? O_RDWR : flag[0] === "r" ? O_RDONLY : O_WRONLY;
  for (const letter of flag) bits |= LETTERS[letter] ?? 0;
  return bits;
}

/** Gives nothing for a flag that is not supported. */
export function parseFlag(
  flag: Flag,
): { flags: OpenFlags; access: Access; appends: boolean; follows: boolean } | undefined {
  if (typeof flag === "string" ? !/^[rwa][sx]?\+?$/.test(flag) : flag & ~KNOWN) return undefined;
  const bits = typeof flag === "string" ? bitsOf(flag) : flag;
  const has = (mask: number) => (bits & mask) !== 0;
  return {
    flags: { create: has(O_CREAT), truncate: has(O_TRUNC), exclusive: has(O_EXCL) },
    access: { read: !has(O_WRONLY), write: has(O_WRONLY | O_RDWR) },
    appends: has(O_APPEND),
    follows: !has(O_NOFOLLOW),
  };
}
