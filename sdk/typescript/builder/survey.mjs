// Loads the source in the engine, to learn its tools and how much of it may go into the snapshot.

import path from "node:path";
import { bundle, loader, runtimeFile, withFacts } from "./bundle.mjs";
import { BuildError } from "./job.mjs";
import { isAuthors } from "./modules.mjs";
import { environmentNames } from "./notes.mjs";
import { unicodeProperties } from "./unicode.mjs";
import { evaluate } from "./wizer.mjs";

/**
 * @typedef {import("../runtime/survey.ts").Survey} Survey
 * @typedef {{snapshot: import("../runtime/component.ts").Source["snapshot"], dependencies: string[]}} Plan
 */

/** @param {import("./bundle.mjs").Source} source */
export function bundleForSurvey(source) {
  const { job, parts } = source;
  const root = `import { answer } from ${runtimeFile("survey-world.ts")};
    import { survey } from ${runtimeFile("survey.ts")};
    await answer(() => survey({
      handler: ${JSON.stringify(job.handler)},
      load: ${loader(job.entry)},
      loaders: toolcellLoaders,
      parts: [${parts?.files.map(loader) ?? ""}],
    }));`;
  return bundle(source, "survey", root);
}

/**
 * @param {import("./bundle.mjs").Source} source
 * @param {import("./uses.mjs").Use[]} uses
 */
export async function survey(source, uses) {
  const bundled = await bundleForSurvey(source);
  const properties = unicodeProperties(bundled.code, uses);
  /**
   * @param {[string, string][]} environment
   * @returns {Survey}
   */
  const run = (environment) => evaluate(source.job, { "bundle.js": withFacts(bundled, { properties, environment }) });

  let found = run([]);
  if (found.error && [...found.touched.module, ...found.touched.tools].includes("the environment")) {
    // Many modules insist on a key as they load, which only a call will have. This value also
    // passes for an address.
    found = run(environmentNames(source.job, uses, found).map((name) => [name, "https://unset.invalid"]));
  }
  if (found.error) throw BuildError.thrown(source.job, found.error);
  return found;
}

/**
 * @param {import("./job.mjs").Job} job
 * @param {Survey} found
 * @returns {Plan}
 */
export function planSnapshot(job, { touched, modules }) {
  if (touched.module.length === 0)
    return { snapshot: touched.tools.length === 0 ? "tools" : "module", dependencies: [] };
  const isDependency = (/** @type {string} */ file) =>
    file.startsWith("builtin:") || !isAuthors(path.resolve(job.work, file));
  const dependencies = modules.filter((module) => module.isTimeless && isDependency(module.path));
  return { snapshot: "dependencies", dependencies: dependencies.map((module) => module.path) };
}
