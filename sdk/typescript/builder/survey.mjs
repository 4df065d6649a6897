// Loads the source in Node, to learn its tools and how much of it may go into the snapshot.

import fs from "node:fs";
import path from "node:path";
import { Worker } from "node:worker_threads";
import { bundle, loader, runtimeFile, withFacts } from "./bundle.mjs";
import { BuildError } from "./job.mjs";
import { environmentNames } from "./notes.mjs";

const TIME_LIMIT_MS = 30_000;

/**
 * @typedef {import("../runtime/survey.ts").Survey} Survey
 * @typedef {{snapshot: import("../runtime/component.ts").Source["snapshot"], dependencies: string[]}} Plan
 */

/**
 * @param {import("./job.mjs").Job} job
 * @param {import("./bundle.mjs").Bundle} bundled
 * @param {[string, string][]} environment
 */
async function evaluate(job, bundled, environment = []) {
  const file = path.join(job.work, "bundle.mjs");
  fs.writeFileSync(file, withFacts(bundled, { tools: [], properties: null, rejectionsAddress: 0 }));
  const worker = new Worker(new URL("survey-worker.mjs", import.meta.url), {
    workerData: { file, environment },
    env: {},
    stdout: true,
    stderr: true,
  });
  const stuck = BuildError.at(job.entry, "its top-level code never finishes; move the work into the handler");
  const timer = setTimeout(() => worker.terminate(), TIME_LIMIT_MS);
  try {
    return await new Promise((resolve, reject) => {
      worker.on("message", (text) => resolve(JSON.parse(text)));
      worker.on("error", (error) => reject(BuildError.at(job.entry, error.message)));
      worker.on("exit", () => reject(stuck));
    });
  } finally {
    clearTimeout(timer);
    await worker.terminate();
  }
}

/** @param {import("./bundle.mjs").Source} source */
export function bundleForSurvey(source) {
  const { job } = source;
  const root = `import { survey } from ${runtimeFile("survey.ts")};
    export default await survey(${loader(job.entry)}, ${JSON.stringify(job.handler)});`;
  return bundle(source, "node", root);
}

/**
 * @param {import("./job.mjs").Job} job
 * @param {import("./bundle.mjs").Bundle} bundled
 * @param {import("./uses.mjs").Use[]} uses
 */
export async function survey(job, bundled, uses) {
  /** @type {Survey} */
  let found = await evaluate(job, bundled);
  if (found.error && [...found.touched.module, ...found.touched.tools].includes("the environment")) {
    // Many modules insist on a key as they load, which only a call will have. This value also
    // passes for an address.
    found = await evaluate(
      job,
      bundled,
      environmentNames(uses, found).map((name) => [name, "https://unset.invalid"]),
    );
  }
  if (found.error) throw BuildError.thrown(job, found.error);
  return found;
}

/**
 * @param {import("./bundle.mjs").Source} source
 * @param {Survey} found
 * @param {string[]} candidates The files that the author's modules import.
 * @returns {Promise<Plan>}
 */
export async function planSnapshot(source, { touched }, candidates) {
  if (touched.module.length === 0)
    return { snapshot: touched.tools.length === 0 ? "tools" : "module", dependencies: [] };
  // Each round starts afresh, since the next dependency may share the module that was at fault.
  const dependencies = [...candidates];
  while (dependencies.length > 0) {
    const root = `import { firstStale } from ${runtimeFile("survey.ts")};
      export default await firstStale([${dependencies.map(loader)}]);`;
    const stale = await evaluate(source.job, await bundle(source, "node", root));
    if (stale < 0) break;
    dependencies.splice(stale, 1);
  }
  return { snapshot: "dependencies", dependencies };
}
