// Node's own `inspect` and `format`, which take their own copies of the built-ins as they load.

type Formatting = Pick<
  typeof import("node:util"),
  "format" | "formatWithOptions" | "inspect" | "stripVTControlCharacters"
>;

/**
 * The library fails to load without these. It never uses `Atomics`, and it normalises only to
 * measure a column's width, which accents do not change.
 */
const EXPECTED: [owner: object, name: string, standIn: unknown][] = [
  [globalThis, "Atomics", {}],
  [String.prototype, "normalize", String.prototype.toString],
];

function load(): Formatting {
  const missing = EXPECTED.filter(([owner, name]) => !(name in owner));
  for (const [owner, name, value] of missing) Object.defineProperty(owner, name, { value, configurable: true });
  try {
    return require("node-inspect-extracted");
  } finally {
    for (const [owner, name] of missing) Reflect.deleteProperty(owner, name);
  }
}

export const { format, formatWithOptions, inspect, stripVTControlCharacters } = load();
