// A server's lock: npm's own format, with nothing in it but packages of the registry and their hashes.

import fs from "node:fs";
import path from "node:path";
import { BuildError, report } from "../job.mjs";
import { lockIn, npm, refuseGit } from "../npm.mjs";

/** All that `npm ci` needs. An address would tie the lock to one registry, and let it point anywhere. */
const KEPT_FIELDS = [
  ..."name version integrity optional peer inBundle os cpu libc bundleDependencies".split(" "),
  ..."dependencies optionalDependencies peerDependencies peerDependenciesMeta".split(" "),
];
const PLACE = /^(node_modules\/(@\w[\w.-]*\/)?\w[\w.-]*(\/|$))+$/;
const VERSION = /^\d+\.\d+\.\d+[\w.+-]*$/;
const DEPENDENCY_FIELDS = ["dependencies", "optionalDependencies", "peerDependencies"];

/** @typedef {import("./published.mjs").ServerJob["package"]} Wanted */

/**
 * @param {string} folder
 * @param {Wanted} wanted
 */
function writeManifest(folder, { name, wanted }) {
  fs.mkdirSync(folder, { recursive: true });
  const manifest = { name: "server", private: true, dependencies: { [name]: wanted ?? "latest" } };
  fs.writeFileSync(path.join(folder, "package.json"), JSON.stringify(manifest));
  return manifest;
}

/**
 * A lock may come with a clone, so this also runs on one that was checked when it was made.
 * @param {import("../npm.mjs").Lock} lock
 * @param {Wanted} wanted
 */
function checked(lock, wanted) {
  refuseGit(lock);
  /** @type {Record<string, Record<string, unknown>>} */
  const packages = {};
  for (const [place, entry] of Object.entries(lock.packages ?? {})) {
    if (place === "") continue;
    const name = place.split("node_modules/").at(-1);
    const ranges = DEPENDENCY_FIELDS.flatMap((field) => Object.entries(entry[field] ?? {}));
    const [foreign] = ranges.find(([, range]) => /[:/]|\.t(ar\.)?gz$/.test(range) && !/^npm:/.test(range)) ?? [];
    if (foreign)
      throw new BuildError(`${name} takes ${foreign} from Git, a file or a URL; only the registry's packages are used`);
    const isPinned = entry.inBundle || typeof entry.integrity === "string";
    if (!PLACE.test(place) || entry.link || !VERSION.test(String(entry.version)) || !isPinned) {
      throw new BuildError(`${name} is no package of the registry with an integrity hash`);
    }
    packages[place] = Object.fromEntries(Object.entries(entry).filter(([field]) => KEPT_FIELDS.includes(field)));
  }
  const own = packages[`node_modules/${wanted.name}`];
  if (!own || own.inBundle || (own.name ?? wanted.name) !== wanted.name)
    throw new BuildError(`the lock is not one of ${wanted.name}`);
  return { lockfileVersion: 3, packages };
}

/**
 * @param {string} folder
 * @param {Wanted} wanted
 */
export function resolveLock(folder, wanted) {
  report(`Looking up ${wanted.name}`);
  writeManifest(folder, wanted);
  try {
    npm(folder, ["install", "--package-lock-only", "--lockfile-version=3"]);
  } catch (error) {
    const { message } = /** @type {Error} */ (error);
    const missing = /code E404[\s\S]*'(\S+)@\S+'/.exec(message)?.[1];
    if (missing) throw new BuildError(`the registry has no package ${missing}; check its name`);
    if (/code ETARGET/.test(message) && message.includes(` ${wanted.name}@`)) {
      throw new BuildError(`the registry has no version ${wanted.wanted} of ${wanted.name}`);
    }
    throw error;
  }
  return checked(lockIn(folder), wanted);
}

/**
 * @param {string} folder
 * @param {Wanted} wanted
 * @param {import("../npm.mjs").Lock} lock
 */
export function installLocked(folder, wanted, lock) {
  const { packages } = checked(lock, wanted);
  const version = String(packages[`node_modules/${wanted.name}`].version);
  const count = Object.keys(packages).length;
  report(`Downloading ${count} packages`);
  // A tag may have moved on since the lock was made.
  const isTag = !/^[\d^~<>=*v]/.test(wanted.wanted ?? "latest");
  const manifest = writeManifest(folder, isTag ? { ...wanted, wanted: version } : wanted);
  const whole = { name: manifest.name, lockfileVersion: 3, requires: true, packages: { "": manifest, ...packages } };
  fs.writeFileSync(path.join(folder, "package-lock.json"), JSON.stringify(whole));
  // This leaves out the optional packages that hold native code.
  npm(folder, ["ci", "--cpu=wasm32", "--no-bin-links"]);
  return { version, count };
}
