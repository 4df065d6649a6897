// The files of a server's packages, which the component carries, as a folder that can only be read.

import type { Descriptor, EntryType, Stat } from "wasi:filesystem/preopens@0.2.12";
import { Buffer } from "../node/buffer.ts";
import type { Embedded } from "./settings.ts";

type Entry = { type: EntryType; name: string };

const CLOSE = { [Object(Symbol).dispose ?? Symbol.for("dispose")]() {} };

export class EmbeddedFiles {
  readonly #files: Record<string, Embedded>;
  readonly #folders = new Map<string, Map<string, EntryType>>([["", new Map()]]);
  readonly #numbers = new Map<string, bigint>();

  constructor(files: Record<string, Embedded>) {
    this.#files = files;
    for (const path of Object.keys(files)) {
      const names = path.split("/");
      for (const [depth, name] of names.entries()) {
        const folder = names.slice(0, depth).join("/");
        const entries = this.#folders.get(folder) ?? new Map<string, EntryType>();
        this.#folders.set(folder, entries.set(name, depth === names.length - 1 ? "regular-file" : "directory"));
      }
    }
  }

  typeOf(path: string): EntryType | undefined {
    if (this.#folders.has(path)) return "directory";
    return Object.hasOwn(this.#files, path) ? "regular-file" : undefined;
  }

  bytesOf(path: string): Uint8Array {
    const content = this.#files[path];
    if (content === null) {
      throw Object.assign(new Error(`${path} is code, or too large, so its text is not in the component`), {
        code: "ENOTSUP",
      });
    }
    return typeof content === "string" ? new TextEncoder().encode(content) : Buffer.from(content.base64, "base64");
  }

  #stat(path: string): Stat {
    const isKept = this.typeOf(path) === "regular-file" && this.#files[path] !== null;
    return {
      type: this.typeOf(path) ?? "unknown",
      linkCount: 1n,
      size: BigInt(isKept ? this.bytesOf(path).length : 0),
    };
  }

  #identity(path: string) {
    if (!this.#numbers.has(path)) this.#numbers.set(path, BigInt(this.#numbers.size + 1));
    return { lower: this.#numbers.get(path), upper: 0n };
  }

  #open(path: string, wantsFolder: boolean | undefined, moreEntries: (path: string) => Entry[]) {
    const folder = this.#folders.get(path);
    if (wantsFolder && !folder) throw { payload: "not-directory" };
    let bytes: Uint8Array | undefined;
    return {
      ...CLOSE,
      stat: () => this.#stat(path),
      metadataHash: () => this.#identity(path),
      read: (length: bigint, offset: bigint) => {
        if (folder) throw { payload: "is-directory" };
        bytes ??= this.bytesOf(path);
        const end = Number(offset + length);
        return [bytes.subarray(Number(offset), end), end >= bytes.length];
      },
      readDirectory() {
        const entries = new Map([
          ...(folder ?? []),
          ...moreEntries(path).map(({ name, type }) => [name, type] as const),
        ]);
        const left = [...entries].map(([name, type]) => ({ name, type }));
        return { ...CLOSE, readDirectoryEntry: () => left.pop() };
      },
    };
  }

  /**
   * Has the part of a descriptor that reading takes, for the paths that `typeOf` knows.
   * `moreEntries` gives what else a folder holds.
   */
  asFolder(moreEntries: (path: string) => Entry[]): Descriptor {
    const folder = {
      statAt: (_: unknown, path: string) => this.#stat(path),
      metadataHashAt: (_: unknown, path: string) => this.#identity(path),
      openAt: (_: unknown, path: string, flags: { directory?: boolean }) =>
        this.#open(path, flags.directory, moreEntries),
      readlinkAt() {
        throw { payload: "invalid" };
      },
    };
    return folder as unknown as Descriptor;
  }
}
