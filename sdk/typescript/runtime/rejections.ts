// The engine keeps a Set of the promises that were rejected with no handler, but shows it to no
// script. Tracking them here instead would mean wrapping every promise, so this takes hold of that
// Set, once, while the snapshot is made.

import { linearMemory } from "./linear-memory.ts";

/** Any two numbers that are unlikely to follow one another elsewhere in memory. */
const MARKS = [0x5a17c0de, 0x3b29e11d];

let rejected = new Set<Promise<unknown>>();

/** The object that the pointer at `address` points to. */
function objectAt(address: number): unknown {
  const memory = linearMemory();
  const holder = [MARKS[0], MARKS[1], {}];
  const placeholder = holder[2];
  const words = new Uint32Array(memory.buffer);
  // An element is two words: its payload, and then its type.
  for (let at = words.lastIndexOf(MARKS[0]); at > 0; at = words.lastIndexOf(MARKS[0], at - 1)) {
    if (words[at + 2] !== MARKS[1]) continue;
    const original = words[at + 4];
    words[at + 4] = words[address / 4];
    if (holder[2] !== placeholder) return holder[2];
    words[at + 4] = original;
  }
  return undefined;
}

export function watchRejections(address: number): void {
  const found = objectAt(address);
  const probe = Promise.reject();
  if (!(found instanceof Set && found.has(probe))) throw new Error("the engine's rejections were not found");
  probe.catch(() => {});
  rejected = found;
}

export const hasRejections = (): boolean => rejected.size > 0;

export function takeRejections(): Promise<unknown>[] {
  const promises = [...rejected];
  rejected.clear();
  return promises;
}
