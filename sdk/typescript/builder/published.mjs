// A harness plugin's package is written for Node, and often has one feature that needs a thread or a
// watcher. It is treated like a dependency: what is missing fails once it is used, and the rest builds.

import fs from "node:fs";
import { isBuiltin } from "node:module";
import path from "node:path";
import { isAuthors } from "./modules.mjs";

const PLUGIN_MARK = /"(@deepseek-ai\/(dsh-tools|cordis)|dsh)"/;

/**
 * A source whose entry is a `tool.ts` was written for toolcell, so its author wants the errors.
 * @param {import("./job.mjs").Job} job
 */
export function isPluginPackage({ source, entry, handler }) {
  const manifest = path.join(source, "package.json");
  if (handler || /^tools?\./.test(path.basename(entry)) || !fs.existsSync(manifest)) return false;
  return PLUGIN_MARK.test(fs.readFileSync(manifest, "utf8"));
}

/**
 * It must come before the plugin of modules.mjs, which loads what this resolves.
 * @param {import("./job.mjs").Job} job
 * @param {import("./dependencies.mjs").Installed} installed
 * @returns {import("esbuild").Plugin}
 */
export function publishedPlugin(job, installed) {
  return {
    name: "published-plugin",
    setup(build) {
      if (!isPluginPackage(job)) return;
      build.onResolve({ filter: /^[a-z]/ }, ({ path: specifier, importer }) => {
        if (!isBuiltin(specifier) || !isAuthors(importer) || installed.names.has(specifier)) return undefined;
        return { path: specifier.replace(/^node:/, ""), namespace: "builtin", sideEffects: false };
      });
    },
  };
}
