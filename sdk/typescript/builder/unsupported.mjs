// Refuses at build time what would otherwise fail only once a call reaches it.

import { absentFrom, NODE_MODULES } from "./builtins.mjs";
import { BuildError } from "./job.mjs";
import { explainAbsent } from "./modules.mjs";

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

/** @param {import("./uses.mjs").Use[]} uses */
export function refuseAbsent(uses) {
  for (const { name, place } of uses) {
    const remedy = ABSENT_GLOBALS.get(name);
    const isGuarded = () => uses.some((use) => use.name === `typeof ${name}`);
    if (remedy && !isGuarded()) throw BuildError.at(place, `${name} is not supported: ${remedy}`);

    const [, module, exported] =
      /^node:([\w/]+)\.(\w+)$/.exec(name.replace("node:fs.promises.", "node:fs/promises.")) ?? [];
    if (NODE_MODULES.has(module) && absentFrom(module).includes(exported) && !isGuarded())
      throw BuildError.at(place, explainAbsent(exported, `node:${module}`));
  }
}

/**
 * @param {string} format
 * @param {import("./uses.mjs").Use[]} uses
 */
export function refuseFrameworkFeatures(format, uses) {
  const use = uses.find(({ name }) => FRAMEWORK_FEATURES[format]?.test(name));
  const remedy = "a call ends when its handler returns, and cannot reach the agent; return the result instead";
  if (use) throw BuildError.at(use.place, `${use.name} is not supported: ${remedy}`);
}
