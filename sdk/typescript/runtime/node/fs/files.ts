// The synchronous functions that read and write a file's content.

import type { Descriptor } from "wasi:filesystem/preopens@0.2.12";
import { asBuffer, Buffer, decodeUtf8, isUtf8Name } from "../buffer.ts";
import { abortError } from "../events.ts";
import process from "../process.ts";
import { type StatOptions, type Stats, statsOf } from "./entries.ts";
import { attempt, fsError, hasCode } from "./errors.ts";
import { constants, type Flag, parseFlag } from "./flags.ts";
import { applyFirstMode, chmodSync, type Mode, modeAt, usualMode } from "./modes.ts";
import { at, nameOf, type PathLike, release, using } from "./paths.ts";

export type Options = string | { encoding?: string | null; flag?: Flag; mode?: Mode; signal?: AbortSignal } | null;
export type Data = string | ArrayBufferView;

interface OpenFile {
  descriptor: Descriptor;
  name: string;
  position: number;
  appends: boolean;
  writes: boolean;
}

const CHUNK = 1n << 20n;

const opened = new Map<number, OpenFile>();
let nextNumber = 3;

function isThere(path: PathLike): boolean {
  try {
    return !!at("open", path, (root, relative) => root.statAt({ symlinkFollow: true }, relative));
  } catch {
    return false;
  }
}

function open(path: PathLike, flag: Flag, mode?: Mode): OpenFile {
  const parsed = parseFlag(flag);
  if (!parsed) throw fsError("invalid", "open", path, `the flag ${flag} is not supported`);
  const { flags, access, appends, follows } = parsed;
  const isNew = mode !== undefined && flags.create && !isThere(path);
  const writes = !!(access.write || flags.create);
  const work = (root: Descriptor, relative: string) => root.openAt({ symlinkFollow: follows }, relative, flags, access);
  const descriptor = at("open", path, work, writes);
  if (isNew) applyFirstMode(path, "regular-file", mode);
  return { descriptor, name: nameOf(path), position: 0, appends, writes };
}

/** The host closes every file when a call ends, but an instance that is kept alive goes on using its numbers. */
function withNumber<T>(syscall: string, number: number, work: (file: OpenFile) => T): T {
  const file = opened.get(number);
  if (!file) throw fsError("bad-descriptor", syscall, number);
  try {
    return attempt(syscall, file.name, () => work(file));
  } catch (error) {
    if (!hasCode(error, "EBADF")) throw error;
    release(file.descriptor);
    file.descriptor = open(file.name, file.writes ? "r+" : "r").descriptor;
    return attempt(syscall, file.name, () => work(file));
  }
}

function withFile<T>(
  syscall: string,
  target: PathLike | number,
  flag: Flag,
  work: (file: OpenFile) => T,
  mode?: Mode,
): T {
  if (typeof target === "number") return withNumber(syscall, target, work);
  const file = open(target, flag, mode);
  return using(file.descriptor, () => attempt(syscall, file.name, () => work(file)));
}

/** Writes to standard output or error, if `number` is one of them. */
function printed(number: unknown, bytes: Uint8Array): boolean {
  if (number !== 1 && number !== 2) return false;
  (number === 1 ? process.stdout : process.stderr).write(asBuffer(bytes));
  return true;
}

function settingsOf(options?: Options): Exclude<Options, string | null> {
  if (typeof options === "string") return { encoding: options };
  if (options?.signal?.aborted) throw abortError(options.signal);
  return options ?? {};
}

function bytesOf(data: Data, encoding?: string | null): Uint8Array {
  if (typeof data === "string") return Buffer.from(data, (encoding ?? "utf8") as "utf8");
  if (ArrayBuffer.isView(data)) return new Uint8Array(data.buffer, data.byteOffset, data.byteLength);
  throw Object.assign(new TypeError(`data must be a string or bytes, not ${typeof data}`), {
    code: "ERR_INVALID_ARG_TYPE",
  });
}

function readRest(file: OpenFile): Uint8Array {
  const chunks: Uint8Array[] = [];
  for (let ended = false; !ended; ) {
    const [chunk, isLast] = file.descriptor.read(CHUNK, BigInt(file.position));
    file.position += chunk.length;
    if (chunk.length > 0) chunks.push(chunk);
    ended = isLast || chunk.length === 0;
  }
  return chunks.length === 1 ? chunks[0] : Buffer.concat(chunks);
}

function writeAll(file: OpenFile, bytes: Uint8Array, position?: number | null): number {
  const start = file.appends ? Number(file.descriptor.stat().size) : (position ?? file.position);
  for (let done = 0; done < bytes.length; ) {
    done += Number(file.descriptor.write(bytes.subarray(done, done + Number(CHUNK)), BigInt(start + done)));
  }
  if (typeof position !== "number") file.position = start + bytes.length;
  return bytes.length;
}

export function readFileSync(target: PathLike | number, options?: Options): string | Buffer {
  const { encoding, flag = "r" } = settingsOf(options);
  const bytes = withFile("read", target, flag, readRest);
  if (isUtf8Name(encoding)) return decodeUtf8(bytes);
  return encoding ? asBuffer(bytes).toString(encoding as "utf8") : asBuffer(bytes);
}

export function writeFileSync(target: PathLike | number, data: Data, options?: Options): void {
  const { encoding, flag = "w", mode } = settingsOf(options);
  const bytes = bytesOf(data, encoding);
  if (!printed(target, bytes)) withFile("write", target, flag, (file) => writeAll(file, bytes), mode);
}

export function appendFileSync(target: PathLike | number, data: Data, options?: Options): void {
  writeFileSync(target, data, { flag: "a", ...settingsOf(options) });
}

const permissionsOf = (path: PathLike): number =>
  at("copyfile", path, (root, relative) => modeAt(root, relative, "regular-file")) & 0o777;

export function copyFileSync(from: PathLike, to: PathLike, mode = 0): void {
  const bytes = readFileSync(from);
  // The host lets no tool widen who may read or write a file that was there.
  const allowed = isThere(to) ? permissionsOf(to) | 0o111 : 0o777;
  writeFileSync(to, bytes, { flag: mode & constants.COPYFILE_EXCL ? "wx" : "w" });
  const wanted = permissionsOf(from) & allowed;
  if (wanted !== permissionsOf(to)) chmodSync(to, wanted);
}

export function truncateSync(target: PathLike | number, length = 0): void {
  withFile("truncate", target, "r+", (file) => file.descriptor.setSize(BigInt(length)));
}

export function openSync(path: PathLike, flag?: Flag | null, mode?: Mode | null): number {
  opened.set(nextNumber, open(path, flag ?? "r", mode ?? undefined));
  return nextNumber++;
}

export function closeSync(number: number): void {
  withNumber("close", number, (file) => release(file.descriptor));
  opened.delete(number);
}

export function fstatSync(number: number, options?: StatOptions): Stats {
  return withNumber("fstat", number, ({ descriptor, name }) => {
    const found = descriptor.stat();
    // It may have been renamed or removed since it was opened.
    const mode = isThere(name) ? at("fstat", name, (...place) => modeAt(...place, found.type)) : usualMode(found.type);
    return statsOf(found, descriptor.metadataHash(), mode, options);
  });
}

export function fchmodSync(number: number, mode: Mode): void {
  withNumber("fchmod", number, (file) => chmodSync(file.name, mode));
}

export function fsyncSync(number: number): void {
  if (number !== 1 && number !== 2) withNumber("fsync", number, (file) => file.descriptor.sync());
}

export { fsyncSync as fdatasyncSync, truncateSync as ftruncateSync };

type Span = { offset?: number; length?: number; position?: number | null };

function spanOf(bytes: Uint8Array, offset?: number | Span | null, length?: number, position?: number | null) {
  const span = typeof offset === "number" ? { offset, length, position } : (offset ?? { length, position });
  const start = span.offset ?? 0;
  return {
    part: bytes.subarray(start, span.length === undefined ? undefined : start + span.length),
    position: Number(span.position ?? -1) >= 0 ? Number(span.position) : undefined,
  };
}

export function readSync(
  number: number,
  into: ArrayBufferView,
  offset?: number | Span,
  length?: number,
  from?: number | null,
): number {
  const { part, position } = spanOf(bytesOf(into), offset, length, from);
  return withNumber("read", number, (file) => {
    const [chunk] = file.descriptor.read(BigInt(part.length), BigInt(position ?? file.position));
    part.set(chunk);
    if (position === undefined) file.position += chunk.length;
    return chunk.length;
  });
}

/** After a string come its position and encoding; after bytes, an offset, a length and a position. */
export function writeSync(
  number: number,
  data: Data,
  first?: number | Span | null,
  second?: number | string,
  third?: number | null,
): number {
  const { part, position } =
    typeof data === "string"
      ? { part: bytesOf(data, second as string), position: first as number }
      : spanOf(bytesOf(data), first, second as number, third);
  return printed(number, part) ? part.length : withNumber("write", number, (file) => writeAll(file, part, position));
}
