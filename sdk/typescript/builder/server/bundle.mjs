// Bundles a server's own modules, apart from the runtime, as a function that makes a fresh copy of them.

import fs from "node:fs";
import { isBuiltin } from "node:module";
import path from "node:path";
import { pathToFileURL } from "node:url";
import * as esbuild from "esbuild";
import { FOR_THE_ENGINE, withoutOwnRequire } from "../bundle.mjs";
import { isWithin } from "../confine.mjs";
import { runEsbuild } from "../esbuild.mjs";
import { isAuthors, packageOf } from "../modules.mjs";
import { guestFiles, trace } from "../positions.mjs";
import { TRACKING, withTracking } from "../tracking.mjs";
import { codeFilesOf } from "./files.mjs";

/** Packages that the runtime stands in for, as it does for Node's modules. */
export const STOOD_IN_FOR = ["undici"];

const OPENING = "export function makeCopy(toolcellHost) { const require = toolcellHost.require;";
/** Code that has one of these wants to know where it is. */
export const LOCATES_ITSELF = /\b(__dirname|__filename|import\.meta|require\.(main|resolve)|createRequire)\b/;

const USUAL_ENDINGS = ["", ".js", "/index.js"];

/** @typedef {import("./layout.mjs").Layout} Layout */

/** @param {string} file */
const isCode = (file) => /\.([cm]?js|json)$/.test(file) && fs.existsSync(file);

/**
 * A module that fails as it loads, as a missing one does in Node. Many are optional.
 * @param {string} message
 * @returns {esbuild.OnResolveResult}
 */
const failing = (message) => ({ path: message, namespace: "missing" });

/**
 * @param {Layout} layout
 * @param {Set<string>} builtins Gets the names of Node's modules that are imported.
 * @returns {esbuild.Plugin}
 */
function modules(layout, builtins) {
  /** @type {Map<string, Promise<esbuild.ResolveResult>>} */
  const probes = new Map();
  return {
    name: "server-modules",
    setup(build) {
      build.onLoad({ filter: /./, namespace: "builtin" }, ({ path: name }) => ({
        contents: `module.exports = toolcellHost.builtin(${JSON.stringify(name)});`,
      }));
      build.onLoad({ filter: /./, namespace: "missing" }, ({ path: message }) => ({
        contents: `throw Object.assign(new Error(${JSON.stringify(message)}), { code: "MODULE_NOT_FOUND" });`,
      }));
      build.onResolve({ filter: /./ }, async ({ path: specifier, importer, resolveDir, kind, pluginData }) => {
        if (pluginData === "probe") return undefined;
        if (isBuiltin(specifier) || STOOD_IN_FOR.includes(specifier)) {
          const name = specifier.replace(/^node:/, "");
          builtins.add(name);
          return { path: name, namespace: "builtin" };
        }
        const isBare = !/^[./#]/.test(specifier);
        // Asking esbuild is slow, and some packages have ten thousand files.
        const isPlainFile =
          specifier.startsWith(".") &&
          USUAL_ENDINGS.some((ending) => isCode(path.join(resolveDir, specifier) + ending));
        if (isPlainFile) return undefined;
        const name = packageOf(specifier);
        const local = isBare && layout.local.get(name);
        if (local)
          return build.resolve(`.${specifier.slice(name.length) || "/"}`, {
            resolveDir: local,
            kind,
            pluginData: "probe",
          });
        const from = isBare && isAuthors(importer) ? layout.packages : resolveDir;
        const key = [from, specifier, kind].join("\0");
        const probe =
          probes.get(key) ?? build.resolve(specifier, { resolveDir: from, importer, kind, pluginData: "probe" });
        probes.set(key, probe);
        const found = await probe;
        if ([specifier, found.path].some((file) => file.endsWith(".node")))
          return failing(`${specifier} is a native addon, which cannot run in the sandbox`);
        // A package that happens to be installed above these is not one of the server's.
        const isStray = isBare && !layout.roots.some((root) => isWithin(root, found.path));
        // An author hears of their own slip at once.
        if (found.errors.length > 0 && isAuthors(importer)) return undefined;
        if (found.errors.length > 0 || found.external || isStray) return failing(`Cannot find module '${specifier}'`);
        // esbuild knows more of a file that it resolves itself, such as its package's type.
        return from === resolveDir ? undefined : found;
      });
    },
  };
}

/**
 * Lets esbuild see what is asked of the result of `createRequire`.
 * @param {string} text
 */
function withPlainRequires(text) {
  const renamed = withoutOwnRequire(text);
  if (/\b(const|let|var|function) require\b/.test(renamed)) return renamed;
  const named = [
    ...renamed.matchAll(/\b(?:const|let|var) (\w*require\w*) = [\w.]*createRequire\w*\(import\.meta\.url\)/gi),
  ];
  const callers = [...named.map((match) => match[1]), "[\\w.]*createRequire\\(import\\.meta\\.url\\)"];
  return renamed.replace(new RegExp(`(?<![\\w.$])(?:${callers.join("|")})(?=\\(["'][^"']+["']\\))`, "g"), "require");
}

/**
 * Gives each file its own `__dirname` and `import.meta`.
 * @param {Layout} layout
 * @returns {esbuild.Plugin}
 */
function ownPlace(layout) {
  return {
    name: "own-place",
    setup(build) {
      build.onLoad({ filter: /(\.[cm]?[jt]s|\/[^./]+)$/, namespace: "file" }, async ({ path: file }) => {
        const text = fs.readFileSync(file, "utf8");
        if (!LOCATES_ITSELF.test(text)) return undefined;
        const place = layout.inSandbox(file);
        const isEntry = file === layout.job.entry;
        const define = {
          __filename: JSON.stringify(place),
          __dirname: JSON.stringify(path.dirname(place)),
          "import.meta.url": JSON.stringify(pathToFileURL(place).href),
          "import.meta.filename": JSON.stringify(place),
          "import.meta.dirname": JSON.stringify(path.dirname(place)),
          "import.meta.main": String(isEntry),
          "require.main": isEntry ? "module" : "toolcellHost.require",
        };
        try {
          const loader = file.endsWith("ts") ? "ts" : "js";
          const sourcemap = isAuthors(file) ? "inline" : false;
          const options = /** @type {const} */ ({ define, loader, sourcemap, sourcefile: file });
          return { contents: (await esbuild.transform(withPlainRequires(text), options)).code, loader: "js" };
        } catch (error) {
          return { errors: Object(error).errors };
        }
      });
    },
  };
}

/**
 * @param {Layout} layout
 * @param {string[]} computed The files that it may import by a computed name.
 */
async function bundleWith(layout, computed) {
  const { job } = layout;
  const entries = computed.map((file) => {
    const loader = JSON.stringify(path.relative(job.work, file));
    return `${JSON.stringify(layout.inSandbox(file))}: { import: () => import(${JSON.stringify(file)}), loader: ${loader} }`;
  });
  const root = `toolcellCopy.start = () => import(${JSON.stringify(job.entry)});
    toolcellCopy.computed = { ${entries} };`;
  /** @type {Set<string>} */
  const builtins = new Set();
  /** @type {esbuild.BuildOptions} */
  const options = {
    ...FOR_THE_ENGINE,
    banner: {
      js: `${OPENING} ${TRACKING} const toolcellCopy = { loaders: toolcellLoaders }, toolcellFirst = (first) => first;`,
    },
    footer: { js: "return toolcellCopy; }" },
    supported: { ...FOR_THE_ENGINE.supported, "dynamic-import": false },
    platform: "node",
    conditions: [],
    keepNames: true,
    tsconfigRaw: layout.isAuthors ? undefined : {},
    logOverride: { "unsupported-dynamic-import": "silent", "unsupported-require-call": "silent" },
    define: { "process.env.NODE_ENV": "process.env.NODE_ENV" },
    plugins: [modules(layout, builtins), ownPlace(layout)],
  };
  const { output, inputs, metafile } = await runEsbuild(job, root, options, layout.roots);
  // This is what esbuild makes of an `import` of a computed name.
  const code = withTracking(output(".js")).replace(
    /__toESM\((\s*)__require\(/g,
    "toolcellFirst($1toolcellHost.import(",
  );
  const { positions } = trace(job, code.split("\n"), output(".map"), guestFiles(job, metafile));
  return { code, positions, inputs, metafile, builtins };
}

/** @param {Layout} layout */
export async function bundleServer(layout) {
  const bundled = await bundleWith(layout, []);
  // Some servers find their tools by reading a folder.
  const computes = (/** @type {string} */ file) =>
    layout.isOwn(file) && /(?<![\w.$])(import|require)\(\s*[\w`]/.test(fs.readFileSync(file, "utf8"));
  if (!bundled.inputs.some(computes)) return bundled;
  return bundleWith(layout, codeFilesOf(layout.job.source)).catch(() => bundled);
}

/** @typedef {Awaited<ReturnType<typeof bundleWith>>} Bundled */
