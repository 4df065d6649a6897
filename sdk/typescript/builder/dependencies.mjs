// Installs the packages of the source's package.json, outside the author's folder.

import { spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { BuildError, report } from "./job.mjs";
import { isReplaced } from "./modules.mjs";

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
 * @returns {Installed}
 */
export function install(job) {
  const inSource = (/** @type {string} */ name) => path.join(job.source, name);
  const present = (/** @type {string[]} */ names) => names.filter((name) => fs.existsSync(inSource(name)));
  const { dependencies = {}, overrides } = readManifest(inSource("package.json"));
  const wanted = new Map();
  const local = new Map();
  for (const [name, range] of Object.entries(dependencies)) {
    const target = /^(?:file|link):(.*)/.exec(range)?.[1];
    const folder = target && path.resolve(job.source, target);
    if (isReplaced(name)) continue;
    if (folder && fs.statSync(folder, { throwIfNoEntry: false })?.isDirectory()) local.set(name, folder);
    else wanted.set(name, folder ? `file:${folder}` : range);
  }

  const copied = present([...LOCKS, "yarn.lock", ".npmrc"]);
  const isLocked = present(LOCKS).length > 0;
  const tarballs = [...wanted.values()].filter((range) => range.startsWith("file:")).map((range) => range.slice(5));
  const inputs = [...[...present(["package.json"]), ...copied].map(inSource), ...tarballs.filter(fs.existsSync)];
  const folder = path.join(job.work, "packages");
  const notes = present(isLocked ? [] : FOREIGN_LOCKS).map(
    (name) => `${name} is not read. To pin versions, run \`npm install --package-lock-only\` beside it.`,
  );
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
  const flags = ["--ignore-scripts", "--omit=dev", "--no-audit", "--no-fund", "--loglevel=error"];
  const npm = spawnSync("npm", [isLocked ? "ci" : "install", ...flags], {
    cwd: folder,
    encoding: "utf8",
    shell: process.platform === "win32",
  });
  if (npm.status !== 0) {
    const reason = npm.error?.message ?? npm.stderr.trim().split("\n").slice(0, 12).join("\n");
    throw BuildError.at(inSource("package.json"), `npm could not install its dependencies:\n${reason}`);
  }
  fs.writeFileSync(stamp, digest);
  return installed;
}
