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
  ["buffer", "buffer.ts"],
  ["child_process", "child-process.ts"],
  ["constants", "constants.ts"],
  ["crypto", "crypto.ts"],
  ["events", "events.ts"],
  ["fs", "fs.ts"],
  ["fs/promises", "fs-promises.ts"],
  ["http", "http.ts"],
  ["https", "https.ts"],
  ["module", "module.ts"],
  ["os", "os.ts"],
  ["path", "path.ts"],
  ["path/posix", "path.ts"],
  ["perf_hooks", "perf-hooks.ts"],
  ["process", "process.ts"],
  ["querystring", "querystring.ts"],
  ["readline", "readline.ts"],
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
  ["zlib", "zlib.ts"],
]);

/** Packages wrap these modules' functions as they load, without asking whether they exist. */
const WRAPPED = ["child_process", "fs", "fs/promises", "http", "https"];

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
 * The CommonJS module that a dependency gets. A package's Node build imports much that a tool never
 * reaches, so a missing function fails only once it is called.
 * @param {string} module
 */
export function commonJsFor(module) {
  const lines = [];
  /** @type {string[]} */
  let absent = [];
  if (NODE_MODULES.has(module)) {
    lines.push(`module.exports = require(${JSON.stringify(fileOfModule(module))}).default;`);
    if (WRAPPED.includes(module)) absent = absentFrom(module);
  } else {
    const { constants } = nodesOwn(module);
    if (constants) lines.push(`module.exports.constants = ${JSON.stringify(constants)};`);
    if (module === "worker_threads") lines.push("module.exports.isMainThread = true;");
    absent = Object.keys(nodesOwn(module));
  }
  const functions = absent.filter((name) => typeof nodesOwn(module)[name] === "function");
  if (functions.length > 0) {
    const helper = `require(${JSON.stringify(path.join(FOLDER, "exports.ts"))})`;
    lines.push(`${helper}.addRefusals(module.exports, "${module}", ${JSON.stringify(functions)});`);
  }
  return lines.join("\n");
}
