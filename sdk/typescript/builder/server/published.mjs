// Resolves an MCP server's package to a lock, or builds `out/0.wasm` from one.

import fs from "node:fs";
import path from "node:path";
import { nothingInstalled } from "../dependencies.mjs";
import { BuildError, report } from "../job.mjs";
import { buildServer } from "./build.mjs";
import { readJson } from "./files.mjs";
import { installLocked, resolveLock } from "./lock.mjs";

/**
 * @typedef {object} ServerJob
 * @property {"resolve" | "build"} task
 * @property {{name: string, wanted: string | null, program: string | null}} package
 * @property {import("../npm.mjs").Lock} lock
 * @property {import("../job.mjs").Launch} launch
 * @property {string} keyPattern
 * @property {string} possibleKeyPattern
 * @property {string} placeholder
 * @property {string} work
 * @property {string} out
 */

/**
 * The file that `npx` would start.
 * @param {string} folder
 * @param {ServerJob["package"]} wanted
 */
function programIn(folder, { name, program }) {
  const { bin } = readJson(path.join(folder, "package.json"));
  const usualName = path.basename(name);
  /** @type {Record<string, string>} */
  const programs = typeof bin === "string" ? { [usualName]: bin } : (bin ?? {});
  const names = Object.keys(programs);
  if (names.length === 0)
    throw new BuildError(`${name} has no program to start, so it is no MCP server; check its name`);
  const isOneFile = new Set(Object.values(programs)).size === 1;
  const chosen = program ?? (isOneFile ? names[0] : usualName);
  if (!Object.hasOwn(programs, chosen)) {
    throw new BuildError(`${name} has the programs ${names.join(", ")}; name one, as in npm:${name}#${names[0]}`);
  }
  const file = path.join(folder, path.join("/", programs[chosen]));
  if (!fs.existsSync(file)) throw new BuildError(`${name} lacks its program ${programs[chosen]}; try another version`);
  return file;
}

/** @param {ServerJob} job */
async function build(job) {
  const { name } = job.package;
  const packages = path.join(job.work, "packages");
  const { version, count } = installLocked(packages, job.package, job.lock);
  const source = path.join(packages, "node_modules", name);
  const entry = programIn(source, job.package);
  report(`Building ${name} ${version}`);
  const { component, hints } = await buildServer(
    { ...job, name, source, project: packages, entry, handler: null, declared: null },
    {
      description: `The MCP server ${name} ${version}, from npm`,
      installed: nothingInstalled(packages),
    },
  );
  fs.writeFileSync(path.join(job.out, "0.wasm"), component);
  return { ...hints, notes: [`It is version ${version}, and is built from ${count} locked packages.`, ...hints.notes] };
}

/** @param {ServerJob} job */
export async function runServerJob(job) {
  const result = job.task === "resolve" ? resolveLock(path.join(job.work, "packages"), job.package) : await build(job);
  fs.writeFileSync(path.join(job.out, "result.json"), JSON.stringify(result));
}
