// `opendir`, which hands out a listing that it has read whole.

import { withCallback } from "../callbacks.ts";
import type { Dirent } from "./entries.ts";
import { nameOf, type PathLike } from "./paths.ts";
import { readdirSync } from "./tree.ts";

type Callback = (...results: unknown[]) => void;

async function eitherWay<T>(work: () => T, callback?: Callback): Promise<T | undefined> {
  if (!callback) return work();
  withCallback(work)(callback);
  return undefined;
}

export class Dir {
  readonly path: string;
  #entries?: Iterator<Dirent, undefined>;

  constructor(path: PathLike, options?: { recursive?: boolean }) {
    this.path = nameOf(path);
    this.#entries = (readdirSync(path, { ...options, withFileTypes: true }) as Dirent[]).values();
  }

  #open(): Iterator<Dirent, undefined> {
    if (this.#entries) return this.#entries;
    throw Object.assign(new Error("Directory handle was closed"), { code: "ERR_DIR_CLOSED" });
  }

  readSync(): Dirent | null {
    return this.#open().next().value ?? null;
  }

  closeSync(): void {
    this.#open();
    this.#entries = undefined;
  }

  read(callback?: Callback): Promise<Dirent | null | undefined> {
    return eitherWay(() => this.readSync(), callback);
  }

  close(callback?: Callback): Promise<void> {
    return eitherWay(() => this.closeSync(), callback);
  }

  async *[Symbol.asyncIterator](): AsyncGenerator<Dirent> {
    try {
      for (let entry = this.readSync(); entry; entry = this.readSync()) yield entry;
    } finally {
      this.#entries = undefined;
    }
  }
}

export const opendirSync = (path: PathLike, options?: { recursive?: boolean }): Dir => new Dir(path, options);
