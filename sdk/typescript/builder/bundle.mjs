// Bundles the author's code with the runtime, for the engine or for the survey in Node.

import fs from "node:fs";
import path from "node:path";
import { eachMapping, TraceMap } from "@jridgewell/trace-mapping";
import { runEsbuild } from "./esbuild.mjs";
import { SDK } from "./job.mjs";
import { isAuthors, isOurs, modules, RUNTIME } from "./modules.mjs";
import { splitConciv } from "./split.mjs";

/**
 * @typedef {object} Source
 * @property {import("./job.mjs").Job} job
 * @property {import("./dependencies.mjs").Installed} installed
 *
 * @typedef {object} Bundle
 * @property {string} code
 * @property {Record<number, [number, string][]>} positions See `Facts` in runtime/facts.ts.
 * @property {string[]} inputs The author's files.
 * @property {string[]} dependencies The other files that those import.
 * @property {string[]} interfaces The WIT interfaces that `code` imports.
 */

/** The source's folder is not there during a call, so paths into it must fail clearly. */
const SOURCE_FOLDER = "/.toolcell-source";

/** @param {string} file */
export const runtimeFile = (file) => JSON.stringify(path.join(RUNTIME, file));

/** @param {string} file */
export const loader = (file) => `() => import(${JSON.stringify(file)})`;

/**
 * @param {"engine" | "node"} target
 * @returns {import("esbuild").Plugin}
 */
function interfaces(target) {
  return {
    name: "interfaces",
    setup(build) {
      build.onResolve({ filter: /^(wasi|toolcell):/ }, ({ path: name, importer }) => {
        if (!importer.startsWith(RUNTIME))
          return { errors: [{ text: `importing ${name} is not supported; use "toolcell" and Node's modules` }] };
        if (target === "node") return { path: path.join(RUNTIME, "nothing-granted.ts") };
        return { path: name, external: true, sideEffects: false };
      });
    },
  };
}

/**
 * Schemastery's helper library asks the clock for the time zone as it loads, which would keep every
 * plugin with a `Config` out of the snapshot. The engine's zone is always UTC.
 * @type {import("esbuild").Plugin}
 */
const fixedTimeZone = {
  name: "fixed-time-zone",
  setup(build) {
    build.onLoad({ filter: /node_modules.*cosmokit.*\.[cm]?js$/ }, ({ path: file }) => ({
      contents: fs.readFileSync(file, "utf8").replace(/new Date\(\)(?=\)?\.getTimezoneOffset\(\))/g, "new Date(0)"),
    }));
  },
};

/**
 * @param {import("./job.mjs").Job} job
 * @param {string} sourceMap
 */
function positionsOf(job, sourceMap) {
  /** @type {Bundle["positions"]} */
  const positions = {};
  const map = new TraceMap(sourceMap);
  const files = new Map();
  for (const [index, source] of map.sources.entries()) {
    const file = path.resolve(job.work, decodeURIComponent(source ?? ""));
    if (isAuthors(file) && !file.endsWith("<stdin>"))
      files.set(map.resolvedSources[index], path.relative(job.source, file));
  }
  eachMapping(map, ({ source, generatedLine, generatedColumn, originalLine, originalColumn }) => {
    if (!files.has(source) || originalColumn === null) return;
    positions[generatedLine] ??= [];
    positions[generatedLine].push([generatedColumn, `${files.get(source)}:${originalLine}:${originalColumn + 1}`]);
  });
  return positions;
}

/**
 * @param {Source} source
 * @param {"engine" | "node"} target
 * @param {string} root The module at the bundle's root.
 * @returns {Promise<Bundle>}
 */
export async function bundle({ job, installed }, target, root) {
  const { output, inputs, metafile } = await runEsbuild(job, root, {
    format: "esm",
    sourcemap: "external",
    sourcesContent: false,
    legalComments: "none",
    // Makes constructor calls of all literals that could hold `\p{…}`, for runtime/web/regexp.ts.
    supported: { "regexp-sticky-and-unicode-flags": false, "regexp-set-notation": false },
    loader: { ".css": "text", ".svg": "text", ".png": "binary", ".bin": "binary" },
    define: {
      // Otherwise esbuild would fix its value at build time.
      "process.env.NODE_ENV": "process.env.NODE_ENV",
      // node:util reads this as it loads, which would keep its importers out of the snapshot.
      "process.env.NODE_DEBUG": "undefined",
      __dirname: JSON.stringify(SOURCE_FOLDER),
      __filename: JSON.stringify(`${SOURCE_FOLDER}/tool.js`),
      "import.meta.dirname": JSON.stringify(SOURCE_FOLDER),
      "import.meta.url": JSON.stringify(`file://${SOURCE_FOLDER}/tool.js`),
    },
    plugins: [interfaces(target), modules(installed), fixedTimeZone, splitConciv("server")],
  });
  const code = output(".js");
  const positions = positionsOf(job, output(".map"));
  const absolute = (/** @type {string} */ file) => path.resolve(job.work, file);
  const imported = Object.entries(metafile.inputs)
    .filter(([file]) => file !== "<stdin>" && isAuthors(absolute(file)))
    .flatMap(([, { imports }]) => imports.map((edge) => absolute(edge.path)));
  const pinned = [path.join(SDK, "node_modules"), installed.folder];
  const external = Object.values(metafile.outputs).flatMap(({ imports }) => imports.map((edge) => edge.path));
  return {
    code,
    positions,
    inputs: inputs.filter((file) => !isOurs(file) && !pinned.some((folder) => file.startsWith(folder))),
    dependencies: [...new Set(imported)].filter((file) => inputs.includes(file) && !isAuthors(file)),
    interfaces: [...new Set(external)].filter((name) => /^(wasi|toolcell):/.test(name)),
  };
}

/**
 * The bundle's code, followed by what runtime/facts.ts reads.
 * @param {Bundle} bundled
 * @param {Omit<import("../runtime/facts.ts").Facts, "positions">} facts
 */
export function withFacts({ code, positions }, facts) {
  const all = JSON.stringify({ ...facts, positions: JSON.stringify(positions) });
  return `${code}\nfunction toolcellFacts() { return ${all}; }\n`;
}
