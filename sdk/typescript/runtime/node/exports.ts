// Helpers for giving a module the shape that Node's has.

import { unsupported } from "./errors.ts";

/** A copy of a module's exports that can be changed, as packages that patch `fs` expect. */
export function mutable<T extends object>(namespace: T): Omit<T, "default"> {
  const { default: _, ...members } = namespace as T & { default?: unknown };
  return members;
}

/** A function that fails, and says what is missing. */
export function refusal(name: string, module: string, reason?: string): () => never {
  // Not an arrow function, so that a class can extend it.
  return function refuse(): never {
    throw unsupported(`\`${name}\` of ${module}`, reason);
  };
}

/** Adds a refusal for each of `names` that `exports` lacks. */
export function addRefusals(exports: Record<string, unknown>, module: string, names: string[]): void {
  for (const name of names) {
    exports[name] ??= refusal(name, `node:${module}`);
  }
}

/** Fails for the first of `names` that `options` sets. */
export function refuseOptions(options: object | undefined, names: string[], reason: string): void {
  const name = names.find((key) => Object(options)[key]);
  if (name) throw new Error(`the option \`${name}\` is not supported: ${reason}`);
}
