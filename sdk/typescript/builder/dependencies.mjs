// Installs the packages of the source's package.json, outside the author's folder.

import { createHash } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { objectionTo } from "./confine.mjs";
import { BuildError, report } from "./job.mjs";
import { isReplaced } from "./modules.mjs";
import { lockIn, npm, refuseGit } from "./npm.mjs";

const LOCKS = ["npm-shrinkwrap.json", "package-lock.json"];
const FOREIGN_LOCKS = ["pnpm-lock.yaml", "bun.lock", "bun.lockb"];

/**
 * @typedef {object} Installed
 * @property {string} folder Holds `node_modules`.
 * @property {Set<string>} names
 * @property {Map<string, string>} local The folders of `file:` dependencies, which count as sources.
 * @property {string[]} inputs
 * @property {string[]} notes
 */

/**
 * @param {string} folder
 * @returns {Installed}
 */
export const nothingInstalled = (folder) => ({ folder, names: new Set(), local: new Map(), inputs: [], notes: [] });

/**
 * @param {string} file
 * @returns {{dependencies?: Record<string, string>, overrides?: object}}
 */
function readManifest(file) {
  try {
    return fs.existsSync(file) ? JSON.parse(fs.readFileSync(file, "utf8")) : {};
  } catch (error) {
    throw BuildError.at(file, `it is not JSON (${/** @type {Error} */ (error).message})`);
  }
}

/**
 * @param {import("./job.mjs").Job} job
 * @param {string} folder Holds the package.json, and perhaps a lock.
 */
function download(job, folder) {
  // The lock is looked at before npm unpacks anything. A source's own may be in an older form.
  npm(folder, ["install", "--package-lock-only", "--lockfile-version=3"]);
  const lock = lockIn(folder);
  refuseGit(lock);
  for (const { resolved, link } of Object.values(lock.packages ?? {})) {
    const local = link ? String(resolved) : /^file:(.*)/.exec(String(resolved))?.[1];
    const objection = local && objectionTo([job.project], path.resolve(folder, local));
    if (objection) throw new BuildError(objection);
  }
  npm(folder, ["ci"]);
}

/**
 * @param {import("./job.mjs").Job} job
 * @param {(name: string) => boolean} isSupplied
 * @returns {Installed}
 */
export function install(job, isSupplied = isReplaced) {
  const inSource = (/** @type {string} */ name) => path.join(job.source, name);
  const present = (/** @type {string[]} */ names) => names.filter((name) => fs.existsSync(inSource(name)));
  const { dependencies = {}, overrides } = readManifest(inSource("package.json"));
  const wanted = new Map();
  const local = new Map();
  for (const [name, range] of Object.entries(dependencies)) {
    const target = /^(?:file|link):(.*)/.exec(range)?.[1];
    const folder = target && path.resolve(job.source, target);
    if (isSupplied(name)) continue;
    if (folder && fs.statSync(folder, { throwIfNoEntry: false })?.isDirectory()) local.set(name, folder);
    else wanted.set(name, folder ? `file:${folder}` : range);
  }

  const copied = present([...LOCKS, "yarn.lock"]);
  const isLocked = present(LOCKS).length > 0;
  const tarballs = [...wanted.values()].filter((range) => range.startsWith("file:")).map((range) => range.slice(5));
  const inputs = [...[...present(["package.json"]), ...copied].map(inSource), ...tarballs.filter(fs.existsSync)];
  const folder = path.join(job.work, "packages");
  const notes = present(isLocked ? [] : FOREIGN_LOCKS).map(
    (name) => `${name} is not read. To pin versions, run \`npm install --package-lock-only\` beside it.`,
  );
  if (present([".npmrc"]).length > 0)
    notes.push("Its .npmrc is not read. A private registry goes in your own ~/.npmrc.");
  const installed = { folder, names: new Set(wanted.keys()), local, inputs, notes };
  if (wanted.size === 0) return installed;

  const digest = inputs.reduce((hash, file) => hash.update(fs.readFileSync(file)), createHash("sha256")).digest("hex");
  const stamp = path.join(folder, "installed");
  if (fs.existsSync(stamp) && fs.readFileSync(stamp, "utf8") === digest) return installed;

  report(`Installing ${[...wanted.keys()].join(", ")}`);
  fs.rmSync(folder, { recursive: true, force: true });
  fs.mkdirSync(folder, { recursive: true });
  const manifest = { private: true, dependencies: Object.fromEntries(wanted), overrides };
  fs.writeFileSync(path.join(folder, "package.json"), JSON.stringify(manifest));
  for (const name of copied) fs.copyFileSync(inSource(name), path.join(folder, name));
  try {
    download(job, folder);
  } catch (error) {
    throw error instanceof BuildError ? BuildError.at(inSource("package.json"), error.message) : error;
  }
  fs.writeFileSync(stamp, digest);
  return installed;
}
