// Finds the modules that load in the same way for every call, and so may go into the snapshot.

import { touchedModules, whileLoading } from "./freshness.ts";

/** A bundle's modules. See builder/tracking.mjs. */
export interface Loaders {
  byPath: Map<string, () => unknown>;
  around?: (path: string, load: () => unknown) => unknown;
}

export interface Loaded {
  path: string;
  /** Neither it nor anything that it imports asked for something that differs between calls. */
  isTimeless: boolean;
}

/** Starts to watch. The function that it returns lists the modules in the order in which they finished. */
export function watchLoading(loaders: Loaders): () => Loaded[] {
  const importers = new Map<string, Set<string>>();
  const finished = new Set<string>();
  const waiting = new Set<string>();
  const stack: string[] = [];
  loaders.around = (path, load) => {
    const known = importers.get(path) ?? new Set<string>();
    importers.set(path, known);
    if (stack.length > 0) known.add(stack[stack.length - 1]);
    stack.push(path);
    try {
      const result = whileLoading(path, load);
      // What a module does after its first `await` cannot be traced to it.
      if (result instanceof Promise) waiting.add(path);
      finished.add(path);
      return result;
    } finally {
      stack.pop();
    }
  };
  return () => {
    const stale = new Set([...touchedModules, ...waiting]);
    // The loop also visits what it adds.
    for (const path of stale) for (const importer of importers.get(path) ?? []) stale.add(importer);
    return [...finished].map((path) => ({ path, isTimeless: !stale.has(path) }));
  };
}

export function loadAhead(loaders: Loaders, paths: string[]): void {
  for (const path of paths) loaders.byPath.get(path)?.();
}
