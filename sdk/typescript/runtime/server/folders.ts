// A server's home folder and its package's folder. What it writes to either goes into its store.
//
// Without a store, it may write there only as it starts, to scratch space. Anything later is likely to
// be data that it means to keep, so the host is asked, refuses, and tells the person.

import type { Descriptor, EntryType } from "wasi:filesystem/preopens@0.2.12";
import { isObserving } from "../freshness.ts";
import { env } from "../node/env.ts";
import { mounts, type Place, preopened, using } from "../node/fs/paths.ts";
import { dirname, extname, normalize, resolve } from "../node/path.ts";
import { NO_HOME, ROOT, STORE } from "../node/process.ts";
import { isBelow } from "../workspace.ts";
import { EmbeddedFiles } from "./embedded.ts";
import { type Embedded, PACKAGES } from "./settings.ts";

const SCRATCH_HOME = ".toolcell-tmp/.home";
/** Within the home folder, what lies over the package's. */
const OVERLAY = ".package";
const FOLLOW = { symlinkFollow: true };

const hasStore = (): boolean => env.HOME === STORE;

function typeOnHost(path: string): EntryType | undefined {
  try {
    return preopened().statAt(FOLLOW, path).type;
  } catch {
    return undefined;
  }
}

function makeFolders(path: string): void {
  if (path === "." || typeOnHost(path)) return;
  makeFolders(dirname(path));
  preopened().createDirectoryAt(path);
}

function entriesOnHost(path: string): { type: EntryType; name: string }[] {
  if (typeOnHost(path) !== "directory") return [];
  return using(preopened().openAt(FOLLOW, path, { directory: true }, { read: true }), (folder) =>
    using(folder.readDirectory(), (stream) => {
      const entries = [];
      for (let entry = stream.readDirectoryEntry(); entry; entry = stream.readDirectoryEntry()) entries.push(entry);
      return entries;
    }),
  );
}

export class Folders {
  isStarting = true;
  /** The arguments and variables that a server took for paths while it was described, and what it may need there. */
  readonly namedPaths = new Map<string, "read" | "write">();
  #given: string[] = [];
  readonly #embedded: EmbeddedFiles;
  readonly #embeddedFolder: Descriptor;
  /** The package's paths that were read for the snapshot, as if the store had nothing there. */
  readonly #assumed = new Set<string>();

  constructor(files: Record<string, Embedded>) {
    this.#embedded = new EmbeddedFiles(files);
    this.#embeddedFolder = this.#embedded.asFolder((path) =>
      isObserving() ? [] : entriesOnHost(this.#overlaid(path)),
    );
    mounts.find = (name, writes) => this.#find(name, writes);
  }

  /** From now on, notes which of these are used as paths. */
  watchFor(words: string[]): void {
    this.#given = words.map((word) => word.replace(/^--?[\w-]+=/, "")).filter((word) => word && !word.startsWith("-"));
  }

  assumptionsHold(): boolean {
    return (
      !hasStore() ||
      !typeOnHost(this.#overlaid("")) ||
      [...this.#assumed].every((path) => !typeOnHost(this.#overlaid(path)))
    );
  }

  #home(writes: boolean): string {
    return hasStore() || (writes && !this.isStarting) ? STORE.slice(1) : SCRATCH_HOME;
  }

  #overlaid(path: string, writes = false): string {
    return `${this.#home(writes)}/${OVERLAY}/${path}`.replace(/\/$/, "");
  }

  #find(given: string, writes: boolean): Place | undefined {
    if (this.#given.length > 0) this.#notePath(given);
    if (!given.startsWith("/.toolcell-")) return undefined;
    const name = normalize(given).replace(/\/$/, "");
    if (isBelow(PACKAGES, name)) return this.#inPackage(name.slice(PACKAGES.length + 1), writes);
    const home = [STORE, NO_HOME].find((folder) => isBelow(folder, name));
    if (!home) return undefined;
    const root = this.#home(writes);
    if (root === SCRATCH_HOME) makeFolders(root);
    return [preopened(), root + name.slice(home.length)];
  }

  #inPackage(path: string, writes: boolean): Place {
    const type = this.#embedded.typeOf(path);
    if (type && !writes && isObserving()) {
      this.#assumed.add(path);
      return [this.#embeddedFolder, path];
    }
    const overlaid = this.#overlaid(path, writes);
    if (!writes) {
      const isEmbedded = type === "directory" || (type && !typeOnHost(overlaid));
      return isEmbedded ? [this.#embeddedFolder, path] : [preopened(), overlaid];
    }
    const mayWrite = hasStore() || this.isStarting;
    if (mayWrite && this.#embedded.typeOf(dirname(`/${path}`).slice(1))) makeFolders(dirname(overlaid));
    if (mayWrite && type && !typeOnHost(overlaid)) this.#copy(path, type, overlaid);
    return [preopened(), overlaid];
  }

  #copy(path: string, type: EntryType, to: string): void {
    if (type === "directory") {
      makeFolders(to);
      return;
    }
    const bytes = this.#embedded.bytesOf(path);
    using(preopened().openAt(FOLLOW, to, { create: true }, { write: true }), (file) => file.write(bytes, 0n));
  }

  /** A server is described on an empty workspace, where the folders that it is told to work in must exist. */
  #notePath(name: string): void {
    const given = this.#given.find((word) => resolve(word) === resolve(name));
    if (given === undefined || this.namedPaths.has(given)) return;
    const isFile = extname(given) !== "";
    this.namedPaths.set(given, isFile ? "read" : "write");
    if (isFile || env.TOOLCELL_WORKSPACE !== undefined || resolve(given).startsWith(STORE)) return;
    makeFolders(resolve(given).replace(ROOT, "").slice(1) || ".");
  }
}
