// The parts of the imported WIT interfaces that the runtime uses, as componentize-js binds them.
// A `result`'s error case is thrown, as an error's `payload`.

declare module "wasi:cli/environment@0.2.12" {
  export function getEnvironment(): [string, string][];
}

declare module "wasi:filesystem/preopens@0.2.12" {
  export type EntryType = "directory" | "regular-file" | "symbolic-link" | "unknown";
  export type Datetime = { seconds: bigint; nanoseconds: number };
  export type Follow = { symlinkFollow?: boolean };
  export type OpenFlags = { create?: boolean; directory?: boolean; exclusive?: boolean; truncate?: boolean };
  export type Access = { read?: boolean; write?: boolean };

  export type Identity = { lower: bigint; upper: bigint };
  export type NewTimestamp = { tag: "timestamp"; val: Datetime };

  export interface Stat {
    type: EntryType;
    linkCount: bigint;
    size: bigint;
    dataAccessTimestamp?: Datetime;
    dataModificationTimestamp?: Datetime;
    statusChangeTimestamp?: Datetime;
  }

  export interface Descriptor {
    openAt(follow: Follow, path: string, flags: OpenFlags, access: Access): Descriptor;
    read(length: bigint, offset: bigint): [bytes: Uint8Array, ended: boolean];
    write(bytes: Uint8Array, offset: bigint): bigint;
    setSize(size: bigint): void;
    stat(): Stat;
    statAt(follow: Follow, path: string): Stat;
    metadataHash(): Identity;
    metadataHashAt(follow: Follow, path: string): Identity;
    setTimesAt(follow: Follow, path: string, accessed: NewTimestamp, modified: NewTimestamp): void;
    sync(): void;
    readDirectory(): { readDirectoryEntry(): { type: EntryType; name: string } | undefined };
    createDirectoryAt(path: string): void;
    removeDirectoryAt(path: string): void;
    unlinkFileAt(path: string): void;
    renameAt(path: string, to: Descriptor, toPath: string): void;
    readlinkAt(path: string): string;
  }

  export function getDirectories(): [Descriptor, string][];
}

declare module "toolcell:tool/host@0.1.0" {
  export function config(): string;
  export function progress(done: number, total: number | undefined, message: string | undefined): void;
  export function getMemory(): string;
  export function setMemory(memory: string): void;
  export function runCommand(request: string): string;
  export function endStartUp(): void;
}

declare module "toolcell:tool/modes@0.1.0" {
  export function getMode(path: string): number;
  export function setMode(path: string, mode: number): void;
}
