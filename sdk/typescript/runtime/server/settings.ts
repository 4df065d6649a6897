// What the builder hands to a server's runtime. See builder/server/build.mjs.

import type { Loaders } from "../loading.ts";
import type { Parts } from "../prepare.ts";

/** Where a server finds its own package, and those that it depends on. */
export const PACKAGES = "/.toolcell-package";

/** Text, bytes as base64, or null for code, which is in the bundle instead. */
export type Embedded = string | { base64: string } | null;

/** What the server's bundle asks of the runtime. */
export interface Host {
  builtin(name: string): unknown;
  require: (name: string) => unknown;
  import(name: unknown): Promise<unknown>;
}

/** The server's modules, none of them loaded yet. */
export interface Copy {
  loaders: Loaders;
  start(): Promise<unknown>;
  /** The modules that it may ask for by a computed name, by their paths. */
  computed: Record<string, { import: () => Promise<unknown>; loader: string }>;
}

export interface Server {
  makeCopy(host: Host): Copy;
  /** By their paths below `PACKAGES`. */
  files: Record<string, Embedded>;
  builtins: Record<string, () => unknown>;
  parts: Parts;
  settings: Settings;
}

export interface Settings {
  description: string;
  entry: string;
  args: string[];
  /** The variables that the person said it needs, and those that they gave it. */
  secrets: string[];
  variables: Record<string, string>;
  /** The host's conventions: see `Job` in builder/job.mjs. */
  keyPattern: string;
  placeholder: string;
  /** The modules to load into the snapshot. */
  preloaded: string[];
}
