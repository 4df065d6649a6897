// esbuild wraps each lazily loaded module in a function. This hands those functions to
// runtime/loading.ts, which can then watch a module load, or load it ahead of its importers.

/** One line, for the start of a bundle. */
export const TRACKING = [
  "const toolcellLoaders = { byPath: new Map() };",
  "const toolcellTracked = (wrap) => (definition) => {",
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
  const wrappers = /^var (__esm|__commonJS) = \(\w+, \w+(?:, \w+)?\) => function [\s\S]*?^};$/gm;
  if (!wrappers.test(code)) throw new Error("esbuild is not the pinned version");
  return code.replace(wrappers, "$& $1 = toolcellTracked($1);");
}
