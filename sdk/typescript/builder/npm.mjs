// Runs npm so that it only downloads: no script, no Git, and no settings but the person's own.

import { spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { BuildError } from "./job.mjs";

/** Preparing a Git dependency runs its scripts, so npm is given a Git that does not exist. */
const NO_GIT = "toolcell-refuses-git";
const FLAGS = ["--ignore-scripts", `--git=${NO_GIT}`, "--omit=dev", "--no-audit", "--no-fund", "--loglevel=error"];
const GIT_REMEDY = "installing one runs its code outside the sandbox; use a version from the registry";

/** @typedef {{packages?: Record<string, Record<string, unknown>>}} Lock */

/**
 * @param {string} folder Holds the package.json.
 * @param {string[]} words
 */
export function npm(folder, words) {
  const run = spawnSync("npm", [...words, ...FLAGS, `--prefix=${folder}`], { cwd: folder, encoding: "utf8" });
  if (run.status === 0) return;
  const said = run.error?.message ?? run.stderr;
  if (said.includes(NO_GIT) || said.includes("EALLOWGIT")) {
    throw new BuildError(`it has a Git dependency, and ${GIT_REMEDY}`);
  }
  const lines = said.split("\n").map((line) => line.replace(/^npm (error|ERR!) ?/, ""));
  const telling = lines.filter((line) => line.trim() && !line.startsWith("A complete log"));
  throw new BuildError(`npm failed:\n${telling.slice(0, 12).join("\n")}`);
}

/**
 * @param {string} folder
 * @returns {Lock}
 */
export function lockIn(folder) {
  const file = ["npm-shrinkwrap.json", "package-lock.json"].map((name) => path.join(folder, name)).find(fs.existsSync);
  return JSON.parse(fs.readFileSync(String(file), "utf8"));
}

/**
 * npm fetches some Git dependencies without Git, and then prepares them all the same.
 * @param {Lock} lock
 */
export function refuseGit(lock) {
  for (const [place, { resolved, version }] of Object.entries(lock.packages ?? {})) {
    const isFromGit = [resolved, version].some((text) => /^(git[+:]|github:|gitlab:|bitbucket:|gist:)/.test(`${text}`));
    if (isFromGit)
      throw new BuildError(`${place.split("node_modules/").at(-1)} is a Git dependency, and ${GIT_REMEDY}`);
  }
}
