// The part of a framework's object that has a meaning in a sandboxed call.

import { Unsupported } from "../failure.ts";

/** What `await` and `JSON.stringify` look for on any object. */
const PROBES = ["then", "toJSON"];

/** `members`, where asking for anything else names the missing feature. */
export function only<T extends object>(label: string, members: T, remedy: string): T {
  return new Proxy(members, {
    get(target, key) {
      if (key in target || typeof key === "symbol" || PROBES.includes(key)) return Reflect.get(target, key);
      throw new Unsupported(`${label}.${key}`, remedy);
    },
  });
}
