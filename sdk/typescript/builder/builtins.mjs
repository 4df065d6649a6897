// Node's modules: which of them the runtime has, and what a dependency gets for the rest.

import { createRequire } from "node:module";
import path from "node:path";
import * as esbuild from "esbuild";
import { SDK } from "./job.mjs";

const FOLDER = path.join(SDK, "runtime/node");

/** Each module, and the file in runtime/node that provides it. Its default export is what `require` gives. */
export const NODE_MODULES = new Map([
  ["assert", "assert.ts"],
  ["assert/strict", "assert-strict.ts"],
  ["async_hooks", "async-hooks.ts"],
  ["buffer", "buffer.ts"],
  ["child_process", "child-process.ts"],
  ["console", "console.ts"],
  ["constants", "constants.ts"],
  ["crypto", "crypto.ts"],
  ["diagnostics_channel", "diagnostics-channel.ts"],
  ["events", "events.ts"],
  ["fs", "fs.ts"],
  ["fs/promises", "fs-promises.ts"],
  ["http", "http.ts"],
  ["https", "https.ts"],
  ["module", "module.ts"],
  ["net", "net.ts"],
  ["os", "os.ts"],
  ["path", "path.ts"],
  ["path/posix", "path.ts"],
  ["path/win32", "path-win32.ts"],
  ["perf_hooks", "perf-hooks.ts"],
  ["process", "process.ts"],
  ["punycode", "punycode.ts"],
  ["querystring", "querystring.ts"],
  ["readline", "readline.ts"],
  ["readline/promises", "readline-promises.ts"],
  ["stream", "stream.ts"],
  ["stream/consumers", "stream-consumers.ts"],
  ["stream/promises", "stream-promises.ts"],
  ["stream/web", "stream-web.ts"],
  ["string_decoder", "string-decoder.ts"],
  ["timers", "timers.ts"],
  ["timers/promises", "timers-promises.ts"],
  ["tty", "tty.ts"],
  ["url", "url.ts"],
  ["util", "util.ts"],
  ["util/types", "util-types.ts"],
  ["zlib", "zlib.ts"],
]);

/** Modules that cannot do their job here, with the few members that packages use as they load. */
const REMNANTS = new Map([
  ["tls", "tls.ts"],
  ["worker_threads", "worker-threads.ts"],
]);

/** Packages wrap or extend these modules' functions as they load, without asking whether they exist. */
const WRAPPED = [
  "async_hooks",
  "child_process",
  "crypto",
  "fs",
  "fs/promises",
  "http",
  "https",
  "net",
  "os",
  "perf_hooks",
  "readline",
  "readline/promises",
  "tty",
  "util",
  "zlib",
];

/** @param {string} module */
const nodesOwn = (module) => createRequire(import.meta.url)(`node:${module}`);

/** @param {string} module */
export const fileOfModule = (module) => path.join(FOLDER, NODE_MODULES.get(module) ?? "");

/** @type {Map<string, string[]>} */
const absences = new Map();

/**
 * What Node's module has and ours lacks.
 * @param {string} module
 */
export function absentFrom(module) {
  const known = absences.get(module);
  if (known) return known;
  const { metafile } = esbuild.buildSync({
    entryPoints: [fileOfModule(module)],
    bundle: true,
    packages: "external",
    format: "esm",
    write: false,
    metafile: true,
    logLevel: "silent",
  });
  const [{ exports }] = Object.values(metafile.outputs);
  const absent = Object.keys(nodesOwn(module)).filter((name) => !exports.includes(name));
  absences.set(module, absent);
  return absent;
}

/**
 * The values of Node's module that are not code, such as `constants` and `dns.ADDRCONFIG`.
 * @param {string} module
 */
function constantsOf(module) {
  const own = nodesOwn(module);
  const isConstant = (/** @type {string} */ name) =>
    name === "constants" || (/^[A-Z\d_]+$/.test(name) && typeof own[name] !== "function");
  const names = Object.keys(own).filter(isConstant);
  return Object.fromEntries(names.map((name) => [name, own[name]]));
}

/**
 * The CommonJS module that a dependency gets. A package's Node build imports much that a tool never
 * reaches, so a missing function fails only once it is called.
 * @param {string} module
 */
export function commonJsFor(module) {
  const required = (/** @type {string} */ file) => `require(${JSON.stringify(path.join(FOLDER, file))})`;
  const file = NODE_MODULES.get(module) ?? REMNANTS.get(module);
  const lines = file ? [`module.exports = ${required(file)}.default;`] : [];
  /** @type {string[]} */
  let absent = [];
  if (WRAPPED.includes(module)) absent = absentFrom(module);
  if (!NODE_MODULES.has(module)) {
    lines.push(`Object.assign(module.exports, ${JSON.stringify(constantsOf(module))});`);
    absent = Object.keys(nodesOwn(module));
  }
  if (module === "dns" || module === "readline")
    lines.push(`module.exports.promises = require("node:${module}/promises");`);
  const functions = absent.filter((name) => typeof nodesOwn(module)[name] === "function");
  if (functions.length > 0)
    lines.push(`${required("exports.ts")}.addRefusals(module.exports, "${module}", ${JSON.stringify(functions)});`);
  return lines.join("\n");
}
