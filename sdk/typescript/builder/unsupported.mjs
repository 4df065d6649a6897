// Refuses at build time what would otherwise fail only once a call reaches it. For a plugin's
// package it only says so.

import { absentFrom, NODE_MODULES } from "./builtins.mjs";
import { BuildError, shown } from "./job.mjs";
import { explainAbsent } from "./modules.mjs";
import { isPluginPackage } from "./published.mjs";

/**
 * @typedef {import("./job.mjs").Job} Job
 * @typedef {import("./uses.mjs").Use} Use
 * @typedef {Use & {message: string}} Absence
 */

/** @type {Record<string, RegExp>} */
const FRAMEWORK_FEATURES = {
  deepseek: /^ctx\.(jobs|tools\.(guard|execute))$|\bagent\.inject$/,
  conciv: /^ctx\.permission\.assert$/,
};

const ABSENT_GLOBALS = new Map([
  ["Intl.DisplayNames", "keep the names that you need in a table"],
  ["Intl.DurationFormat", "use Intl.NumberFormat with a unit"],
  ["Intl.supportedValuesOf", "try the value, and catch the RangeError"],
  ["WebAssembly", "no code is loaded during a call; write the tool in Rust instead"],
  ["WebSocket", "use fetch"],
  ["XMLHttpRequest", "use fetch"],
  ["Worker", "a tool has one thread"],
]);

/**
 * Why a global, or a function of one of Node's modules, cannot be used, if it cannot.
 * @param {string} name
 */
function whyAbsent(name) {
  const remedy = ABSENT_GLOBALS.get(name);
  if (remedy) return `${name} is not supported: ${remedy}`;
  const [, module, exported] =
    /^node:([\w/]+)\.(\w+)$/.exec(name.replace("node:fs.promises.", "node:fs/promises.")) ?? [];
  if (!NODE_MODULES.has(module) || !absentFrom(module).includes(exported)) return undefined;
  return explainAbsent(exported, `node:${module}`);
}

/**
 * @param {Use[]} uses
 * @returns {Absence[]}
 */
function absentFromRuntime(uses) {
  return uses.flatMap((use) => {
    const message = whyAbsent(use.name);
    const isGuarded = () => uses.some(({ name }) => name === `typeof ${use.name}`);
    return message && !isGuarded() ? [{ ...use, message }] : [];
  });
}

/**
 * @param {string} format
 * @param {Use[]} uses
 * @returns {Absence[]}
 */
function absentFromFramework(format, uses) {
  const remedy = "a call ends when its handler returns, and cannot reach the agent; return the result instead";
  const absent = uses.filter(({ name }) => FRAMEWORK_FEATURES[format]?.test(name));
  return absent.map((use) => ({ ...use, message: `${use.name} is not supported: ${remedy}` }));
}

/**
 * @param {Job} job
 * @param {Absence[]} absences
 */
function refuse(job, [first]) {
  if (first && !isPluginPackage(job)) throw BuildError.at(first.place, first.message);
}

/**
 * @param {Job} job
 * @param {Use[]} uses
 */
export function refuseAbsent(job, uses) {
  refuse(job, absentFromRuntime(uses));
}

/**
 * @param {Job} job
 * @param {string} format
 * @param {Use[]} uses
 */
export function refuseFrameworkFeatures(job, format, uses) {
  refuse(job, absentFromFramework(format, uses));
}

/**
 * One note for each thing that a plugin's package names and cannot have, at its first use.
 * @param {Job} job
 * @param {string} format
 * @param {Use[]} uses
 */
export function absenceNotes(job, format, uses) {
  if (!isPluginPackage(job)) return [];
  const ofAbsentModules = uses.filter(({ name }) => {
    const module = /^node:([\w/]+)\.\w+$/.exec(name)?.[1];
    return module !== undefined && !NODE_MODULES.has(module);
  });
  const notes = new Map();
  for (const { name, place } of [
    ...ofAbsentModules,
    ...absentFromRuntime(uses),
    ...absentFromFramework(format, uses),
  ]) {
    if (!notes.has(name)) notes.set(name, `${name} is left out. A call that reaches ${shown(place)} fails.`);
  }
  return [...notes.values()];
}
