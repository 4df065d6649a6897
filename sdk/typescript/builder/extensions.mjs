// conciv keeps one extension in each file of a folder. As an entry, that folder is a module that lists them.

import fs from "node:fs";
import path from "node:path";

/** @param {string} name */
const isScript = (name) => /^[^.].*\.[jt]sx?$/.test(name) && !name.endsWith(".d.ts");

/** @param {string} folder */
function listing(folder) {
  const entries = fs.readdirSync(folder, { withFileTypes: true });
  const names = entries.filter((entry) => !entry.isDirectory() && isScript(entry.name)).map(({ name }) => name);
  const imports = names.sort().map((name, index) => `import * as file${index} from ${JSON.stringify(`./${name}`)};`);
  // A file with no default export is a helper of the others.
  return `${imports.join("\n")}\nexport default [${names.map((_, index) => `file${index}.default`)}];`;
}

/** @param {import("esbuild").PluginBuild} build */
export function loadExtensionFolders(build) {
  build.onResolve({ filter: /[\\/]extensions$/ }, ({ path: folder }) => {
    const isFolder = path.isAbsolute(folder) && fs.statSync(folder, { throwIfNoEntry: false })?.isDirectory();
    return isFolder ? { path: folder, namespace: "extensions" } : undefined;
  });
  build.onLoad({ filter: /./, namespace: "extensions" }, ({ path: folder }) => ({
    contents: listing(folder),
    resolveDir: folder,
  }));
}
