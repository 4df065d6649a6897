// Refuses at build time what would otherwise fail only once a call reaches it.

import { createRequire } from "node:module";
import path from "node:path";
import * as esbuild from "esbuild";
import { BuildError } from "./job.mjs";
import { explainAbsent, NODE_MODULES, RUNTIME } from "./modules.mjs";

/** @type {Record<string, RegExp>} */
const FRAMEWORK_FEATURES = {
  deepseek: /^ctx\.(jobs|tools\.(guard|execute))$|\bagent\.inject$/,
  conciv: /^ctx\.permission\.assert$/,
};

const ABSENT_GLOBALS = new Map([
  ["Intl", "the engine has no locale data; format the value yourself"],
  ["WebAssembly", "no code is loaded during a call; write the tool in Rust instead"],
  ["WebSocket", "use fetch"],
  ["XMLHttpRequest", "use fetch"],
  ["Worker", "a tool has one thread"],
]);

/**
 * What Node's module has and ours lacks.
 * @param {string} module
 */
function absentFrom(module) {
  const file = NODE_MODULES.get(module);
  if (!file?.endsWith(".ts")) return [];
  const entryPoints = [path.join(RUNTIME, "node", file)];
  const { metafile } = esbuild.buildSync({
    entryPoints,
    bundle: true,
    packages: "external",
    format: "esm",
    write: false,
    metafile: true,
  });
  const [{ exports }] = Object.values(metafile.outputs);
  return Object.keys(createRequire(import.meta.url)(`node:${module}`)).filter((name) => !exports.includes(name));
}

/** @param {import("./uses.mjs").Use[]} uses */
export function refuseAbsent(uses) {
  /** @type {Map<string, string[]>} */
  const absent = new Map();
  for (const { name, place } of uses) {
    const remedy = ABSENT_GLOBALS.get(name);
    const isGuarded = () => uses.some((use) => use.name === `typeof ${name}`);
    if (remedy && !isGuarded()) throw BuildError.at(place, `${name} is not supported: ${remedy}`);

    const [, module, exported] =
      /^node:([\w/]+)\.(\w+)$/.exec(name.replace("node:fs.promises.", "node:fs/promises.")) ?? [];
    if (!module) continue;
    if (!absent.has(module)) absent.set(module, absentFrom(module));
    if (absent.get(module)?.includes(exported) && !isGuarded())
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
