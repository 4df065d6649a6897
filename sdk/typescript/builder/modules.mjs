// Decides what each bare import means.

import { isBuiltin } from "node:module";
import path from "node:path";
import { SDK } from "./job.mjs";

export const RUNTIME = path.join(SDK, "runtime");

/** Node's modules, and the files in runtime/node that provide them. */
export const NODE_MODULES = new Map([
  ["buffer", "buffer.ts"],
  ["child_process", "child-process.ts"],
  ["crypto", "crypto.ts"],
  ["events", "events.cjs"],
  ["fs", "fs.ts"],
  ["fs/promises", "fs-promises.ts"],
  ["os", "os.ts"],
  ["path", "path.ts"],
  ["path/posix", "path.ts"],
  ["process", "process.ts"],
  ["timers/promises", "timers-promises.ts"],
  ["url", "url.ts"],
  ["util", "util.ts"],
]);

/** Packages that the runtime stands in for. */
const REPLACED = new Map([
  ["toolcell", "toolcell.ts"],
  ["dotenv", "formats/dotenv.ts"],
  ["dotenv/config", "formats/dotenv.ts"],
  ["@conciv/extension", "formats/conciv.ts"],
  ["@deepseek-ai/dsh-tools", "formats/deepseek.ts"],
  ["@deepseek-ai/dsh-llm", "formats/deepseek.ts"],
  ["@deepseek-ai/cordis", "formats/deepseek.ts"],
]);

/** Packages that the toolchain supplies, unless the source's package.json names them. */
const SUPPLIED = ["zod", "yup", "axios", "solid-js", "@sodaru/yup-to-json-schema", "@deepseek-ai/schemastery"];

/** @param {string} name */
export const isReplaced = (name) => REPLACED.has(name);

/** @param {string} specifier */
export const packageOf = (specifier) => specifier.split("/", specifier.startsWith("@") ? 2 : 1).join("/");

/** @param {string} file */
export const isOurs = (file) => ["runtime", "card"].some((folder) => file.startsWith(path.join(SDK, folder, path.sep)));

/** @param {string} file */
export const isAuthors = (file) =>
  path.isAbsolute(file) && !isOurs(file) && !file.split(path.sep).includes("node_modules");

/**
 * @param {string} name
 * @param {string} module
 */
export const explainAbsent = (name, module) => `\`${name}\` of ${module} is not supported; toolcell.d.ts lists what is`;

/** @param {string} specifier */
export function explainMissing(specifier) {
  if (specifier.endsWith(".node"))
    return `${specifier} is a native addon, which cannot run in the sandbox; use a pure JavaScript package`;
  if (isBuiltin(specifier)) {
    const remedy = /^(node:)?(https?|http2|net|tls)$/.test(specifier)
      ? "use fetch"
      : `tools have ${[...NODE_MODULES.keys()].join(", ")}`;
    return `the module node:${specifier.replace(/^node:/, "")} is not supported; ${remedy}`;
  }
  if (/^[./]/.test(specifier)) return `there is no file ${specifier}; check the path`;
  return `the package ${packageOf(specifier)} is not installed; add it to "dependencies" in the tool's package.json`;
}

/**
 * @param {import("./dependencies.mjs").Installed} installed
 * @returns {import("esbuild").Plugin}
 */
export function modules(installed) {
  return {
    name: "modules",
    setup(build) {
      build.onResolve({ filter: /\.node$/ }, (args) => ({ errors: [{ text: explainMissing(args.path) }] }));
      build.onResolve({ filter: /^[^./#]/ }, ({ path: specifier, importer, kind, pluginData }) => {
        if (pluginData === "redirected" || path.isAbsolute(specifier)) return undefined;
        const from = (/** @type {string} */ resolveDir, target = specifier) =>
          build
            .resolve(target, { resolveDir, kind, pluginData: "redirected" })
            .then((found) => (found.errors.length > 0 ? undefined : found));
        // The runtime imports the packages `buffer` and `events`, not its own wrappers.
        if (importer.startsWith(RUNTIME)) return undefined;

        const builtin = NODE_MODULES.get(specifier.replace(/^node:/, ""));
        const own = builtin ? path.join("node", builtin) : REPLACED.get(specifier);
        if (own) return { path: path.join(RUNTIME, own), sideEffects: false };

        const name = packageOf(specifier);
        const local = installed.local.get(name);
        if (local) return from(local, `.${specifier.slice(name.length) || "/"}`);
        if (!isAuthors(importer) && !isOurs(importer)) return undefined;
        if (installed.names.has(name)) return from(installed.folder);
        if (specifier === "schemastery") return from(SDK, "@deepseek-ai/schemastery");
        return SUPPLIED.includes(name) ? from(SDK) : undefined;
      });
    },
  };
}
