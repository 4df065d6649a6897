// Helpers for giving a module the shape that Node's has.

/** A copy of a module's exports that can be changed, as packages that patch `fs` expect. */
export function mutable<T extends object>(namespace: T): Omit<T, "default"> {
  const { default: _, ...members } = namespace as T & { default?: unknown };
  return members;
}

/** Adds a function for each of `names` that fails, and says what is missing. */
export function addRefusals(exports: Record<string, unknown>, module: string, names: string[]): void {
  for (const name of names) {
    // Not an arrow function, so that a class can extend it.
    exports[name] ??= function refuse(): never {
      throw Object.assign(new Error(`\`${name}\` of node:${module} is not supported`), { code: "ENOSYS" });
    };
  }
}

/** Fails for the first of `names` that `options` sets. */
export function refuseOptions(options: object | undefined, names: string[], reason: string): void {
  const name = names.find((key) => Object(options)[key]);
  if (name) throw new Error(`the option \`${name}\` is not supported: ${reason}`);
}
