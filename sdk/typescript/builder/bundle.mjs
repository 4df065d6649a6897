// Bundles the author's code with the runtime, for the component or for the survey.

import fs from "node:fs";
import path from "node:path";
import { dataModules } from "./data.mjs";
import { runEsbuild } from "./esbuild.mjs";
import { SDK } from "./job.mjs";
import { isOurs, modules, RUNTIME } from "./modules.mjs";
import { guestFiles, trace } from "./positions.mjs";
import { publishedPlugin } from "./published.mjs";
import { splitConciv } from "./split.mjs";
import { TRACKING, withTracking } from "./tracking.mjs";

/**
 * @typedef {object} Source
 * @property {import("./job.mjs").Job} job
 * @property {import("./dependencies.mjs").Installed} installed
 * @property {"node" | "browser"} builds Which of a package's builds to take.
 * @property {import("./parts.mjs").Parts} [parts] Known once the source has been bundled for the survey.
 *
 * @typedef {object} Bundle
 * @property {string} code
 * @property {string} guestCode The lines of `code` that are the author's or a dependency's.
 * @property {import("../runtime/stack.ts").Positions} positions
 * @property {string[]} inputs The author's files.
 * @property {string[]} interfaces The WIT interfaces that `code` imports.
 */

/** The source's folder is not there during a call, so paths into it must fail clearly. */
const SOURCE_FOLDER = "/.toolcell-source";

/** @type {import("esbuild").BuildOptions} */
export const FOR_THE_ENGINE = {
  format: "esm",
  banner: { js: TRACKING },
  sourcemap: "external",
  sourcesContent: false,
  legalComments: "none",
  // Makes constructor calls of all literals that could hold `\p{…}`, for runtime/web/regexp.ts.
  supported: { "regexp-sticky-and-unicode-flags": false, "regexp-set-notation": false },
};

/** @param {string} file */
export const runtimeFile = (file) => JSON.stringify(path.join(RUNTIME, file));

/** @param {string} file */
export const loader = (file) => `() => import(${JSON.stringify(file)})`;

/**
 * @param {"component" | "survey"} target
 * @returns {import("esbuild").Plugin}
 */
function interfaces(target) {
  return {
    name: "interfaces",
    setup(build) {
      build.onResolve({ filter: /^(wasi|toolcell):/ }, ({ path: name, importer }) => {
        if (!importer.startsWith(RUNTIME))
          return { errors: [{ text: `importing ${name} is not supported; use "toolcell" and Node's modules` }] };
        if (target === "survey") return { path: path.join(RUNTIME, "nothing-granted.ts") };
        return { path: name, external: true, sideEffects: false };
      });
    },
  };
}

/**
 * Schemastery's helper library asks the clock for the time zone as it loads, which would keep every
 * plugin with a `Config` out of the snapshot. The engine's zone is always UTC. It also has one
 * `toLocaleDateString()`, for which every such plugin would carry 24 MB of locale data.
 * @type {import("esbuild").Plugin}
 */
const fixedTimeZone = {
  name: "fixed-time-zone",
  setup(build) {
    build.onLoad({ filter: /node_modules.*cosmokit.*\.[cm]?js$/ }, ({ path: file }) => ({
      contents: fs
        .readFileSync(file, "utf8")
        .replace(/new Date\(\)(?=\)?\.getTimezoneOffset\(\))/g, "new Date(0)")
        .replace(".toLocaleDateString()", '.toJSON().replace(/(\\d+)-0?(\\d+)-0?(\\d+)T.*/, "$$2/$$3/$$1")'),
    }));
  },
};

/**
 * esbuild bundles what `require` names only while no variable has that name, so the one that holds
 * the result of `createRequire` gets another of the same length.
 * @param {string} text
 */
export const withoutOwnRequire = (text) =>
  text.replace(/\b(const|let|var) require(?= = [\w.]*createRequire\(import\.meta\.url\))/, "$1 _equire");

/** @type {import("esbuild").Plugin} */
const createdRequire = {
  name: "created-require",
  setup(build) {
    build.onLoad({ filter: /\.m?[jt]s$/ }, ({ path: file }) => {
      const text = fs.readFileSync(file, "utf8");
      const contents = withoutOwnRequire(text);
      return contents === text ? undefined : { contents, loader: file.endsWith("ts") ? "ts" : "js" };
    });
  },
};

/**
 * @param {Source} source
 * @param {"component" | "survey"} target
 * @param {string} root The module at the bundle's root.
 * @returns {Promise<Bundle>}
 */
export async function bundle({ job, installed, builds, parts }, target, root) {
  const { output, inputs, metafile } = await runEsbuild(job, root, {
    ...FOR_THE_ENGINE,
    platform: builds,
    loader: { ".css": "text", ".svg": "text", ".png": "binary", ".bin": "binary" },
    define: {
      // Otherwise esbuild would fix its value at build time.
      "process.env.NODE_ENV": "process.env.NODE_ENV",
      // node:util's library reads this as it loads, which would keep its importers out of the snapshot.
      "process.env.NODE_DEBUG": "undefined",
      TOOLCELL_USES_STREAMS: String(parts?.streams ?? true),
      __dirname: JSON.stringify(SOURCE_FOLDER),
      __filename: JSON.stringify(`${SOURCE_FOLDER}/tool.js`),
      "import.meta.dirname": JSON.stringify(SOURCE_FOLDER),
      "import.meta.url": JSON.stringify(`file://${SOURCE_FOLDER}/tool.js`),
    },
    plugins: [
      interfaces(target),
      dataModules(parts?.locales ?? {}),
      publishedPlugin(job, installed),
      modules(installed),
      fixedTimeZone,
      splitConciv("server"),
      createdRequire,
    ],
  });
  const code = withTracking(output(".js"));
  const guests = guestFiles(job, metafile);
  const lines = code.split("\n");
  const { positions, guestLines } = trace(job, lines, output(".map"), guests);
  const guestCode = lines.filter((_, index) => guestLines.has(index + 1)).join("\n");
  const pinned = [path.join(SDK, "node_modules"), installed.folder];
  const external = Object.values(metafile.outputs).flatMap(({ imports }) => imports.map((edge) => edge.path));
  return {
    code,
    guestCode,
    positions,
    inputs: inputs.filter((file) => !isOurs(file) && !pinned.some((folder) => file.startsWith(folder))),
    interfaces: [...new Set(external)].filter((name) => /^(wasi|toolcell):/.test(name)),
  };
}

/**
 * The bundle's code, followed by what runtime/facts.ts reads.
 * @param {Pick<Bundle, "code" | "positions">} bundled
 * @param {Omit<import("../runtime/facts.ts").Facts, "positions">} facts
 */
export function withFacts({ code, positions }, facts) {
  const all = JSON.stringify({ ...facts, positions: JSON.stringify(positions) });
  return `${code}\nfunction toolcellFacts() { return ${all}; }\n`;
}
