// Decides what each bare import means.

import { isBuiltin } from "node:module";
import path from "node:path";
import { commonJsFor, fileOfModule, NODE_MODULES } from "./builtins.mjs";
import { SDK } from "./job.mjs";

export const RUNTIME = path.join(SDK, "runtime");

/** Packages that the runtime stands in for. */
const REPLACED = new Map([
  ["toolcell", "toolcell.ts"],
  ["dotenv", "formats/dotenv.ts"],
  ["dotenv/config", "formats/dotenv.ts"],
  ["undici", "node/undici.ts"],
  ["@conciv/extension", "formats/conciv/extension.ts"],
  ["@conciv/extension/client", "formats/conciv/extension.ts"],
  ["@conciv/extension/tool", "formats/conciv/extension.ts"],
  ["@deepseek-ai/cordis", "formats/deepseek/cordis.ts"],
  ["@deepseek-ai/dsh-credentials", "formats/deepseek/dsh-credentials.ts"],
  ["@deepseek-ai/dsh-fs", "formats/deepseek/dsh-fs.ts"],
  ["@deepseek-ai/dsh-home-paths", "formats/deepseek/dsh-home-paths.ts"],
  ["@deepseek-ai/dsh-llm", "formats/deepseek/dsh-llm.ts"],
  ["@deepseek-ai/dsh-sandbox", "formats/deepseek/dsh-sandbox.ts"],
  ["@deepseek-ai/dsh-settings", "formats/deepseek/dsh-settings.ts"],
  ["@deepseek-ai/dsh-tools", "formats/deepseek/dsh-tools.ts"],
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
export const explainAbsent = (name, module) => `\`${name}\` of ${module} is not supported; the manual lists what is`;

/** @param {string} specifier */
export function explainMissing(specifier) {
  if (specifier.endsWith(".node"))
    return `${specifier} is a native addon, which cannot run in the sandbox; use a pure JavaScript package`;
  if (isBuiltin(specifier)) {
    const remedy = /^(node:)?(http2|net|tls)$/.test(specifier)
      ? "use fetch"
      : `tools have ${[...NODE_MODULES.keys()].join(", ")}`;
    return `the module node:${specifier.replace(/^node:/, "")} is not supported; ${remedy}`;
  }
  if (/^[./]/.test(specifier)) return `there is no file ${specifier}; check the path`;
  return `the package ${packageOf(specifier)} is not installed; add it to "dependencies" in the tool's package.json`;
}

/**
 * @param {string} module
 * @param {import("esbuild").OnResolveArgs} args
 * @returns {import("esbuild").OnResolveResult}
 */
function resolveBuiltin(module, { importer, kind }) {
  const isDependency = !isAuthors(importer) && !isOurs(importer);
  if (!NODE_MODULES.has(module) && !isDependency) return { errors: [{ text: explainMissing(`node:${module}`) }] };
  if (isDependency || kind === "require-call") return { path: module, namespace: "builtin", sideEffects: false };
  return { path: fileOfModule(module), sideEffects: false };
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
      build.onLoad({ filter: /./, namespace: "builtin" }, (args) => ({
        contents: commonJsFor(args.path),
        resolveDir: SDK,
      }));
      build.onResolve({ filter: /^[^./#]/ }, (args) => {
        const { path: specifier, importer, kind, pluginData } = args;
        if (pluginData === "redirected" || path.isAbsolute(specifier)) return undefined;
        const from = (/** @type {string} */ resolveDir, target = specifier) =>
          build
            .resolve(target, { resolveDir, kind, pluginData: "redirected" })
            .then((found) => (found.errors.length > 0 ? undefined : found));
        // Libraries add a slash to ask for npm's stand-in, and the process must be the runtime's.
        const module = specifier === "process/" ? "process" : specifier.replace(/^node:/, "");
        const isInstalled = !NODE_MODULES.has(module) && installed.names.has(specifier);
        if ((module === "process" || isBuiltin(specifier)) && !isInstalled) return resolveBuiltin(module, args);
        if (importer.startsWith(RUNTIME)) return undefined;
        // The library behind node:util uses this one, whose Node build would import node:util in turn.
        if (specifier === "inherits" && importer.startsWith(SDK)) return from(SDK, "inherits/inherits_browser.js");

        const own = REPLACED.get(specifier);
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
