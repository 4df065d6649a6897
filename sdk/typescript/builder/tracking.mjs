// esbuild wraps each lazily loaded module in a function. This hands those functions to
// runtime/loading.ts, which can then watch a module load, or load it ahead of its importers.

/** One line, for the start of a bundle. */
export const TRACKING = [
  "const toolcellLoaders = { byPath: new Map() };",
  "const toolcellTracked = (wrap, definition) => {",
  "const path = Object.keys(definition)[0];",
  "const load = wrap(definition);",
  "toolcellLoaders.byPath.set(path, load);",
  "return () => toolcellLoaders.around ? toolcellLoaders.around(path, load) : load(); };",
].join(" ");

/**
 * Puts esbuild's two wrappers under `toolcellTracked`. No line moves.
 * @param {string} code
 */
export function withTracking(code) {
  const wrappers = /\bvar (__esm|__commonJS) ?= ?(?=\(\w+, ?\w+(?:, ?\w+)?\) ?=> ?function )/g;
  const tracked = code.replace(wrappers, "var $1 = (definition) => toolcellTracked($1Plain, definition), $1Plain = ");
  if (tracked.length === code.length) throw new Error("esbuild is not the pinned version");
  return tracked;
}
