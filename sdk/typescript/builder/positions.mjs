// Traces a bundle's lines back to the author's files and to their dependencies.

import fs from "node:fs";
import path from "node:path";
import { eachMapping, TraceMap } from "@jridgewell/trace-mapping";
import { isAuthors, isOurs, packageOf } from "./modules.mjs";

/**
 * The author's files and all that they import, short of the runtime and its libraries.
 * @param {import("./job.mjs").Job} job
 * @param {import("esbuild").Metafile} metafile
 */
export function guestFiles(job, metafile) {
  // No edge leads to a file that is imported by a pattern, as in `import("./parts/" + name + ".js")`.
  const own = Object.keys(metafile.inputs).filter((name) => {
    const file = path.resolve(job.work, name);
    return isAuthors(file) && fs.existsSync(file);
  });
  const names = new Set(["<stdin>", ...own]);
  // The loop also visits what it adds.
  for (const name of names) {
    for (const edge of metafile.inputs[name]?.imports ?? []) {
      if (!isOurs(path.resolve(job.work, edge.path)) && !edge.path.startsWith("builtin:")) names.add(edge.path);
    }
  }
  names.delete("<stdin>");
  return new Set([...names].map((name) => path.resolve(job.work, name)));
}

/** @param {string} file */
const packageAround = (file) => packageOf(file.replaceAll(path.sep, "/").split("/node_modules/").at(-1) ?? "");

/**
 * @param {import("./job.mjs").Job} job
 * @param {string[]} lines The bundle.
 * @param {string} sourceMap
 * @param {Set<string>} guests
 * @returns {{positions: import("../runtime/stack.ts").Positions, guestLines: Set<number>}}
 */
export function trace(job, lines, sourceMap, guests) {
  const map = new TraceMap(sourceMap);
  const authors = new Map();
  const packages = new Map();
  for (const [index, source] of map.sources.entries()) {
    const file = path.resolve(job.work, decodeURIComponent(source ?? ""));
    if (!guests.has(file) || !fs.existsSync(file)) continue;
    if (isAuthors(file)) authors.set(map.resolvedSources[index], path.relative(job.source, file));
    else packages.set(map.resolvedSources[index], packageAround(file));
  }

  /** @type {import("../runtime/stack.ts").Positions} */
  const positions = { lines: {}, packages: [], names: {} };
  const guestLines = new Set();
  eachMapping(map, ({ source, name, generatedLine, generatedColumn, originalLine, originalColumn }) => {
    const owner = packages.get(source) ?? "";
    if (owner !== (positions.packages.at(-1)?.[1] ?? "")) positions.packages.push([generatedLine, owner]);
    if (owner || authors.has(source)) guestLines.add(generatedLine);
    if (!authors.has(source) || originalColumn === null) return;
    const line = lines[generatedLine - 1];
    if (name && line.endsWith("function ", generatedColumn)) {
      positions.names[line.slice(generatedColumn, line.indexOf("(", generatedColumn))] = name;
    }
    const place = `${authors.get(source)}:${originalLine}:${originalColumn + 1}`;
    positions.lines[generatedLine] ??= [];
    positions.lines[generatedLine].push([generatedColumn, place]);
  });
  return { positions, guestLines };
}
