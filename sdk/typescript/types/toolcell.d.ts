// What a toolcell tool may import, and the globals that it has beyond the web's. This file needs no
// other package. `toolcell build` supplies the modules.

declare module "toolcell" {
  /** Throw this for an outcome that the model should read. `code` is a short, stable word. */
  export class Failure extends Error {
    constructor(code: string, message: string);
    readonly code: string;
  }

  /** The operator's config, which fits `configSchema` and has its defaults filled in. */
  export function config<T = Record<string, unknown>>(): T;
  /** Reports how far the call has come. `done` must grow from one report to the next. */
  export function progress(done: number, total?: number, message?: string): void;
  /** What earlier calls in this conversation left, or `{}`. */
  export function memory<T = Record<string, unknown>>(): Partial<T>;
  /** Replaces the memory, provided that the call succeeds. At most 64 KiB of JSON. */
  export function setMemory(value: object): void;
  /** Runs a granted command, by its name and slots or by its whole command line. */
  export function runCommand(
    command: string | string[],
    slots?: Record<string, string | number>,
  ): { status: number | null; stdout: string; stderr: string };

  /**
   * Checks a path that a model sent, and returns it relative to the workspace. It takes the host's
   * absolute paths and `file:` URLs too. It throws a `Failure` for `~/a`, `$HOME/a`, `C:\a`, other URLs
   * and paths outside the workspace; with `file`, also for an empty path and a trailing slash.
   */
  export function workspacePath(path: string, options?: { file?: boolean }): string;

  /** The third argument of a CMND tool's `runCmd`. It holds only what the caller sent. */
  export interface CmndContext {
    conversationId?: string | number;
    chatbotConversationId?: string | number;
    chatbotConversationRef?: string;
    chatbotId?: string | number;
    organizationId?: string | number;
    senderPhoneNumber?: string;
  }

  /** The type of `export const needs`. Needs are requests, which a person grants. */
  export type Needs = Partial<
    Record<"read" | "write" | "net" | "secrets" | "run", string[]> & Record<"store" | "keepAlive", boolean>
  >;

  /** `render` returns one of these, a string, or an array of either. */
  export type Content =
    | { type: "text"; text: string }
    | { type: "image" | "audio"; mimeType: string; data: string }
    | { type: "resource"; resource: { uri: string; mimeType: string; text?: string; blob?: string } };
  export function text(text: string): Content;
  export function image(mimeType: string, bytes: Uint8Array | ArrayBuffer): Content;
  export function audio(mimeType: string, bytes: Uint8Array | ArrayBuffer): Content;
  export function resource(uri: string, mimeType: string, body: string | Uint8Array | ArrayBuffer): Content;
}

type BufferEncoding = "utf8" | "utf-8" | "utf16le" | "latin1" | "binary" | "ascii" | "base64" | "base64url" | "hex";

interface Buffer extends Uint8Array<ArrayBuffer> {
  toString(encoding?: BufferEncoding, start?: number, end?: number): string;
  subarray(start?: number, end?: number): Buffer;
  equals(other: Uint8Array): boolean;
  compare(other: Uint8Array): number;
  copy(target: Uint8Array, targetStart?: number, start?: number, end?: number): number;
  indexOf(value: string | number | Uint8Array, from?: number): number;
  includes(value: string | number | Uint8Array, from?: number): boolean;
  write(text: string, offset?: number, encoding?: BufferEncoding): number;
}

declare namespace Toolcell {
  type Numeric = `${"Int" | "UInt"}8` | `${`${"Int" | "UInt"}${16 | 32}` | "Float" | "Double"}${"BE" | "LE"}`;
  type Numbers = Record<`read${Numeric}`, (offset?: number) => number> &
    Record<`write${Numeric}`, (value: number, offset?: number) => number>;
  type Path = string | URL;
  type Data = string | ArrayBufferView;
  type Callback<T = void> = (error: (Error & { code: string }) | null, value: T) => void;
  type Encoded = BufferEncoding | { encoding: BufferEncoding; flag?: string };
  type WriteOptions = BufferEncoding | { encoding?: BufferEncoding; flag?: string };
  type RmOptions = { recursive?: boolean; force?: boolean };
  type CpOptions = RmOptions & {
    errorOnExist?: boolean;
    dereference?: boolean;
    preserveTimestamps?: boolean;
    filter?: (from: string, to: string) => boolean | Promise<boolean>;
  };
}

interface Buffer extends Toolcell.Numbers {}

declare var Buffer: {
  from(text: string, encoding?: BufferEncoding): Buffer;
  from(bytes: ArrayLike<number> | ArrayBuffer, offset?: number, length?: number): Buffer;
  alloc(size: number, fill?: string | number): Buffer;
  concat(parts: readonly Uint8Array[], length?: number): Buffer;
  byteLength(value: Toolcell.Data, encoding?: BufferEncoding): number;
  isBuffer(value: unknown): value is Buffer;
};

declare var process: {
  /** What the operator set. A granted secret is a placeholder that the host replaces in requests. */
  env: Record<string, string | undefined>;
  cwd(): string;
  nextTick<A extends unknown[]>(callback: (...args: A) => void, ...args: A): void;
  hrtime: { (since?: number[]): number[]; bigint(): bigint };
  stdout: { write(text: string): boolean };
  stderr: { write(text: string): boolean };
  platform: string;
};

declare function setImmediate<A extends unknown[]>(callback: (...args: A) => void, ...args: A): number;
declare function clearImmediate(timer: number): void;

declare module "node:fs" {
  export interface Dirent {
    name: string;
    parentPath: string;
    isFile(): boolean;
    isDirectory(): boolean;
    isSymbolicLink(): boolean;
  }
  export interface Stats extends Omit<Dirent, "name" | "parentPath"> {
    size: number;
    mode: number;
    ino: number;
    mtimeMs: number;
    mtime: Date;
    atime: Date;
    ctime: Date;
  }
  type Path = Toolcell.Path;
  type Callback<T = void> = Toolcell.Callback<T>;

  export const constants: Record<"F_OK" | "R_OK" | "W_OK" | "X_OK" | "COPYFILE_EXCL", number>;
  export const promises: typeof import("node:fs/promises");

  export function readFileSync(path: Path | number, options: Toolcell.Encoded): string;
  export function readFileSync(path: Path | number): Buffer;
  export function writeFileSync(path: Path | number, data: Toolcell.Data, options?: Toolcell.WriteOptions): void;
  export function appendFileSync(path: Path | number, data: Toolcell.Data, options?: Toolcell.WriteOptions): void;
  export function copyFileSync(from: Path, to: Path, mode?: number): void;
  export function truncateSync(path: Path | number, length?: number): void;
  export function readdirSync(path: Path, options: { withFileTypes: true; recursive?: boolean }): Dirent[];
  export function readdirSync(path: Path, options?: { recursive?: boolean }): string[];
  export function statSync(path: Path, options: { throwIfNoEntry: false }): Stats | undefined;
  export function statSync(path: Path): Stats;
  export const lstatSync: typeof statSync;
  export function existsSync(path: Path): boolean;
  export function accessSync(path: Path, mode?: number): void;
  export function mkdirSync(path: Path, options?: { recursive?: boolean }): string | undefined;
  export function mkdtempSync(prefix: string): string;
  export function rmSync(path: Path, options?: Toolcell.RmOptions): void;
  export function rmdirSync(path: Path): void;
  export function unlinkSync(path: Path): void;
  export function renameSync(from: Path, to: Path): void;
  export function cpSync(from: Path, to: Path, options?: Toolcell.CpOptions): void;
  export function readlinkSync(path: Path): string;
  export function realpathSync(path: Path): string;
  export function openSync(path: Path, flag?: string): number;
  export function readSync(
    fd: number,
    into: ArrayBufferView,
    offset?: number,
    length?: number,
    position?: number | null,
  ): number;
  export function writeSync(fd: number, text: string, position?: number | null): number;
  export function writeSync(
    fd: number,
    bytes: ArrayBufferView,
    offset?: number,
    length?: number,
    position?: number | null,
  ): number;
  export function fstatSync(fd: number): Stats;
  export function closeSync(fd: number): void;
  export function utimesSync(path: Path, accessed: Date | number, modified: Date | number): void;

  type StreamOptions = BufferEncoding | { encoding?: BufferEncoding; flags?: string; start?: number; end?: number };
  export function createReadStream(path: Path, options?: StreamOptions): import("node:stream").Readable;
  export function createWriteStream(path: Path, options?: StreamOptions): import("node:stream").Writable;

  // Every function above but existsSync has a form with a callback. These are the common ones.
  export function readFile(path: Path, options: Toolcell.Encoded, callback: Callback<string>): void;
  export function readFile(path: Path, callback: Callback<Buffer>): void;
  export function writeFile(path: Path, data: Toolcell.Data, callback: Callback): void;
  export function readdir(path: Path, callback: Callback<string[]>): void;
  export function stat(path: Path, callback: Callback<Stats>): void;
  export * as default from "node:fs";
}

declare module "node:fs/promises" {
  import type * as fs from "node:fs";

  type Path = Toolcell.Path;
  type Promised<F extends (...args: never[]) => unknown> = (...args: Parameters<F>) => Promise<ReturnType<F>>;

  export interface FileHandle {
    read(
      into: ArrayBufferView,
      offset?: number,
      length?: number,
      position?: number | null,
    ): Promise<{ bytesRead: number }>;
    write(data: Toolcell.Data): Promise<{ bytesWritten: number }>;
    readFile(options: Toolcell.Encoded): Promise<string>;
    readFile(): Promise<Buffer>;
    writeFile(data: Toolcell.Data): Promise<void>;
    truncate(length?: number): Promise<void>;
    stat(): Promise<fs.Stats>;
    close(): Promise<void>;
  }
  export function open(path: Path, flag?: string): Promise<FileHandle>;
  export function readFile(path: Path, options: Toolcell.Encoded): Promise<string>;
  export function readFile(path: Path): Promise<Buffer>;
  export function readdir(path: Path, options: { withFileTypes: true; recursive?: boolean }): Promise<fs.Dirent[]>;
  export function readdir(path: Path, options?: { recursive?: boolean }): Promise<string[]>;
  export const constants: typeof fs.constants;
  export const access: Promised<typeof fs.accessSync>;
  export const appendFile: Promised<typeof fs.appendFileSync>;
  export const copyFile: Promised<typeof fs.copyFileSync>;
  export const cp: Promised<typeof fs.cpSync>;
  export const lstat: Promised<typeof fs.lstatSync>;
  export const mkdir: Promised<typeof fs.mkdirSync>;
  export const mkdtemp: Promised<typeof fs.mkdtempSync>;
  export const readlink: Promised<typeof fs.readlinkSync>;
  export const realpath: Promised<typeof fs.realpathSync>;
  export const rename: Promised<typeof fs.renameSync>;
  export const rm: Promised<typeof fs.rmSync>;
  export const rmdir: Promised<typeof fs.rmdirSync>;
  export const stat: Promised<typeof fs.statSync>;
  export const truncate: Promised<typeof fs.truncateSync>;
  export const unlink: Promised<typeof fs.unlinkSync>;
  export const utimes: Promised<typeof fs.utimesSync>;
  export const writeFile: Promised<typeof fs.writeFileSync>;
  export * as default from "node:fs/promises";
}

declare module "node:path" {
  type Parsed = Record<"root" | "dir" | "base" | "name" | "ext", string>;
  export const sep: "/";
  export const delimiter: ":";
  export const posix: typeof import("node:path");
  export function join(...parts: string[]): string;
  export function resolve(...parts: string[]): string;
  export function relative(from: string, to: string): string;
  export function normalize(path: string): string;
  export function dirname(path: string): string;
  export function basename(path: string, ending?: string): string;
  export function extname(path: string): string;
  export function isAbsolute(path: string): boolean;
  export function parse(path: string): Parsed;
  export function format(parts: Partial<Parsed>): string;
  export * as default from "node:path";
}

declare module "node:child_process" {
  type Text = { encoding: BufferEncoding };
  type Finished<T> = { status: number | null; stdout: T; stderr: T; error?: Error };
  type Done = (error: Error | null, stdout: string, stderr: string) => void;
  export function execFileSync(file: string, args: readonly string[], options: Text): string;
  export function execFileSync(file: string, args?: readonly string[]): Buffer;
  export function spawnSync(file: string, args: readonly string[], options: Text): Finished<string>;
  export function spawnSync(file: string, args?: readonly string[]): Finished<Buffer>;
  export const execFile: {
    (file: string, args: readonly string[], callback: Done): void;
    (file: string, callback: Done): void;
    __promisify__(file: string, args?: readonly string[]): Promise<{ stdout: string; stderr: string }>;
  };
  export * as default from "node:child_process";
}

declare module "node:crypto" {
  interface Hash {
    update(data: Toolcell.Data, encoding?: BufferEncoding): Hash;
    digest(encoding: BufferEncoding): string;
    digest(): Buffer;
  }
  type Algorithm = "md5" | "sha1" | "sha224" | "sha256" | "sha384" | "sha512";
  export function createHash(algorithm: Algorithm): Hash;
  export function createHmac(algorithm: Algorithm, key: Toolcell.Data): Hash;
  interface Cipher {
    update(data: Toolcell.Data, from: BufferEncoding | undefined, to: BufferEncoding): string;
    update(data: Toolcell.Data, from?: BufferEncoding): Buffer;
    final(to: BufferEncoding): string;
    final(): Buffer;
    setAAD(data: Uint8Array): this;
    setAuthTag(tag: Uint8Array): this;
    getAuthTag(): Buffer;
  }
  type Aes = `aes-${128 | 192 | 256}-${"cbc" | "ctr" | "ecb" | "gcm"}`;
  export function createCipheriv(algorithm: Aes, key: Toolcell.Data, iv: Toolcell.Data | null): Cipher;
  export const createDecipheriv: typeof createCipheriv;
  export function pbkdf2Sync(
    password: Toolcell.Data,
    salt: Toolcell.Data,
    rounds: number,
    length: number,
    algorithm: Algorithm,
  ): Buffer;
  export function scryptSync(
    password: Toolcell.Data,
    salt: Toolcell.Data,
    length: number,
    options?: Partial<Record<"N" | "r" | "p", number>>,
  ): Buffer;
  export function randomUUID(): string;
  export function randomBytes(size: number): Buffer;
  export function randomInt(minOrMax: number, max?: number): number;
  export function timingSafeEqual(a: ArrayBufferView, b: ArrayBufferView): boolean;
  export const webcrypto: Crypto;
  export * as default from "node:crypto";
}

declare module "node:util" {
  export function promisify<F>(original: { __promisify__: F }): F;
  export function promisify<A extends unknown[], T>(
    original: (...args: [...A, Toolcell.Callback<T>]) => void,
  ): (...args: A) => Promise<T>;
  export function format(...values: unknown[]): string;
  export function inspect(value: unknown, options?: { depth?: number | null }): string;
  export function parseArgs(config: {
    args: string[];
    options?: Record<string, { type: "string" | "boolean"; short?: string; multiple?: boolean; default?: unknown }>;
    strict?: boolean;
    allowPositionals?: boolean;
    allowNegative?: boolean;
  }): { values: Record<string, string | boolean | (string | boolean)[] | undefined>; positionals: string[] };
  export function stripVTControlCharacters(text: string): string;
  export * as default from "node:util";
}

declare module "node:events" {
  export class EventEmitter {
    on(event: string, listener: (...args: never[]) => void): this;
    once(event: string, listener: (...args: never[]) => void): this;
    off(event: string, listener: (...args: never[]) => void): this;
    emit(event: string, ...args: unknown[]): boolean;
  }
  export function once(emitter: EventEmitter, event: string): Promise<unknown[]>;
  export default EventEmitter;
}

declare module "node:stream" {
  import { EventEmitter } from "node:events";

  type Done = (error?: Error | null, chunk?: unknown) => void;
  export class Readable extends EventEmitter {
    static from(chunks: Iterable<unknown> | AsyncIterable<unknown>): Readable;
    static fromWeb(source: ReadableStream): Readable;
    pipe<T extends Writable>(destination: T): T;
    push(chunk: unknown): boolean;
    setEncoding(encoding: BufferEncoding): this;
    destroy(error?: Error): this;
    [Symbol.asyncIterator](): AsyncIterator<Buffer | string>;
  }
  export class Writable extends EventEmitter {
    constructor(options?: { objectMode?: boolean; write?(chunk: Buffer, encoding: string, done: Done): void });
    write(chunk: unknown): boolean;
    end(chunk?: unknown): this;
    destroy(error?: Error): this;
  }
  export class Transform extends Readable {
    constructor(options?: {
      objectMode?: boolean;
      transform?(chunk: Buffer, encoding: string, done: Done): void;
      flush?(done: Done): void;
    });
    write(chunk: unknown): boolean;
    end(chunk?: unknown): this;
  }
  export class PassThrough extends Transform {}
}

declare module "node:stream/promises" {
  import type { Readable, Writable } from "node:stream";

  export function pipeline(source: Iterable<unknown> | AsyncIterable<unknown>, ...rest: Writable[]): Promise<void>;
  export function finished(stream: Readable | Writable): Promise<void>;
}

declare module "node:readline" {
  import type { EventEmitter } from "node:events";
  import type { Readable } from "node:stream";

  export function createInterface(options: {
    input: Readable;
    crlfDelay?: number;
  }): EventEmitter & AsyncIterable<string> & { close(): void };
  export * as default from "node:readline";
}

declare module "node:zlib" {
  type Convert = (data: Toolcell.Data, options?: { level?: number; maxOutputLength?: number }) => Buffer;
  type Create = (options?: { level?: number }) => import("node:stream").Transform;
  export const gzipSync: Convert, gunzipSync: Convert, unzipSync: Convert;
  export const deflateSync: Convert, inflateSync: Convert, deflateRawSync: Convert, inflateRawSync: Convert;
  export const createGzip: Create, createGunzip: Create, createDeflate: Create, createInflate: Create;
  export * as default from "node:zlib";
}

declare module "node:http" {
  import type { Readable, Writable } from "node:stream";

  export type IncomingMessage = Readable & { statusCode: number; headers: Record<string, string | string[]> };
  type Options = {
    hostname?: string;
    port?: number;
    path?: string;
    method?: string;
    headers?: Record<string, string | number>;
    timeout?: number;
    signal?: AbortSignal;
  };
  type Listener = (response: IncomingMessage) => void;
  export function request(target: string | URL | Options, listener?: Listener): Writable;
  export function request(url: string | URL, options: Options, listener?: Listener): Writable;
  export const get: typeof request;
  export * as default from "node:http";
}

declare module "node:https" {
  export { get, request } from "node:http";
  export * as default from "node:https";
}

declare module "node:module" {
  export function createRequire(url: string): <T = unknown>(name: string) => T;
}

declare module "node:net" {
  export function isIP(text: string): 0 | 4 | 6;
  export function isIPv4(text: string): boolean;
  export function isIPv6(text: string): boolean;
  export class BlockList {
    addAddress(address: string, family?: "ipv4" | "ipv6"): void;
    addRange(start: string, end: string, family?: "ipv4" | "ipv6"): void;
    addSubnet(network: string, prefix: number, family?: "ipv4" | "ipv6"): void;
    check(address: string, family?: "ipv4" | "ipv6"): boolean;
  }
  export * as default from "node:net";
}

declare module "node:async_hooks" {
  export class AsyncLocalStorage<T> {
    run<A extends unknown[], R>(store: T, work: (...args: A) => R, ...args: A): R;
    exit<A extends unknown[], R>(work: (...args: A) => R, ...args: A): R;
    getStore(): T | undefined;
  }
}

// These have Node's own functions. They are declared without types.
declare module "node:assert";
declare module "node:console";
declare module "node:diagnostics_channel";
declare module "node:perf_hooks";
declare module "node:punycode";
declare module "node:querystring";
declare module "node:readline/promises";
declare module "node:stream/consumers";
declare module "node:string_decoder";
declare module "node:util/types";

declare module "node:os" {
  export const EOL: "\n";
  /** Scratch space that needs no grant and ends with the call. */
  export function tmpdir(): string;
  /** Nothing is there, unless the operator sets `HOME`. */
  export function homedir(): string;
  export * as default from "node:os";
}

declare module "node:url" {
  export const URL: typeof globalThis.URL;
  export const URLSearchParams: typeof globalThis.URLSearchParams;
  export function fileURLToPath(url: string | URL): string;
  export function pathToFileURL(path: string): URL;
}

declare module "node:timers/promises" {
  export function setTimeout<T = void>(delay?: number, value?: T, options?: { signal?: AbortSignal }): Promise<T>;
  export function setImmediate<T = void>(value?: T): Promise<T>;
}

declare module "node:buffer" {
  export const Buffer: typeof globalThis.Buffer;
}

declare module "node:process" {
  export const env: typeof process.env;
  export const cwd: typeof process.cwd;
  export default process;
}

declare module "*.txt" {
  const text: string;
  export default text;
}

declare module "*.md" {
  const text: string;
  export default text;
}

declare module "*.html" {
  const text: string;
  export default text;
}

declare module "*.csv" {
  const text: string;
  export default text;
}

declare module "*.sql" {
  const text: string;
  export default text;
}
