// Usage: node main.mjs JOB.json
// Builds one source into a file in `out` for each of its tools, or does a task on a server's package.
// It writes `out/result.json`.

import fs from "node:fs";
import path from "node:path";
import { bundle, loader, runtimeFile, withFacts } from "./bundle.mjs";
import { buildCards } from "./card.mjs";
import { componentize, StaleSnapshot, select } from "./componentize.mjs";
import { install } from "./dependencies.mjs";
import { describe, describeSuite } from "./describe.mjs";
import { REJECTIONS_ADDRESS } from "./engine.mjs";
import { BuildError, report, runJob } from "./job.mjs";
import { environmentNames, speedNotes } from "./notes.mjs";
import { partsFor } from "./parts.mjs";
import { buildServer } from "./server/build.mjs";
import { STOOD_IN_FOR } from "./server/bundle.mjs";
import { runServerJob } from "./server/published.mjs";
import { bundleForSurvey, planSnapshot, survey } from "./survey.mjs";
import { unicodeProperties } from "./unicode.mjs";
import { absenceNotes, refuseAbsent, refuseFrameworkFeatures } from "./unsupported.mjs";
import { usesOf } from "./uses.mjs";

/**
 * @param {import("./bundle.mjs").Source} source
 * @param {{found: import("./survey.mjs").Survey, tools: import("./describe.mjs").Described[], uses: import("./uses.mjs").Use[]}} learned
 * @param {import("./survey.mjs").Plan} plan
 */
async function assemble(source, { found, tools, uses }, plan) {
  const { job } = source;
  const { format } = found;
  const exports = format === "suite" ? [] : ["tool", "manifest"];
  if (format !== "suite" && tools.some(({ manifest }) => manifest.render)) exports.push("render");
  // Through this, the tools of one source can share an instance that is kept alive.
  if (format === "suite" || tools.length > 1) exports.push("suite");
  const root = `import { start } from ${runtimeFile("component.ts")};
    import { adapt } from ${runtimeFile(`formats/${format}.ts`)};
    export const { ${exports} } = await start({
      adapt,
      handler: ${JSON.stringify(job.handler)},
      load: ${loader(job.entry)},
      parts: [${source.parts?.files.map(loader)}],
      loaders: toolcellLoaders,
      dependencies: ${JSON.stringify(plan.dependencies)},
      snapshot: "${plan.snapshot}",
    });`;
  const bundled = await bundle(source, "component", root);
  const code = withFacts(bundled, {
    tools: tools.map(({ name, description, inputSchema, manifest }) => ({
      name,
      description: String(description),
      inputSchema: JSON.stringify(inputSchema),
      manifest: JSON.stringify(manifest),
    })),
    suite: format === "suite" ? JSON.stringify(describeSuite(found, tools)) : undefined,
    properties: unicodeProperties(bundled.code, uses),
    rejectionsAddress: REJECTIONS_ADDRESS,
  });
  return componentize(job, { "bundle.js": code }, bundled.interfaces, exports);
}

/**
 * esbuild reads the nearest of each above a file, and does not report them as inputs.
 * @param {string} file
 */
function settingsFor(file) {
  return ["tsconfig.json", "jsconfig.json", "package.json"].flatMap((name) => {
    for (let folder = path.dirname(file); ; folder = path.dirname(folder)) {
      if (fs.existsSync(path.join(folder, name))) return [path.join(folder, name)];
      if (folder === path.dirname(folder)) return [];
    }
  });
}

/** @param {import("./bundle.mjs").Source} bare The source, whose parts of the runtime are not yet known. */
async function examine(bare) {
  const bundled = await bundleForSurvey(bare);
  const uses = usesOf(bare.job, bundled);
  refuseAbsent(bare.job, uses);
  const source = { ...bare, parts: partsFor(bundled) };
  return { source, bundled, uses, found: await survey(source, uses) };
}

/**
 * Takes the packages' Node builds, unless only their browser builds load.
 * @param {import("./job.mjs").Job} job
 */
async function examineBuilds(job) {
  const installed = install(job);
  try {
    return await examine({ job, installed, builds: "node" });
  } catch (error) {
    if (!(error instanceof BuildError) || installed.names.size === 0) throw error;
    const examined = await examine({ job, installed, builds: "browser" }).catch(() => Promise.reject(error));
    installed.notes.push(
      `It has its packages' browser builds, since a Node build failed: ${error.message.split("\n")[0]}`,
    );
    return examined;
  }
}

/** @param {import("./job.mjs").Job} job */
async function build(job) {
  const { source, bundled, uses, found } = await examineBuilds(job);
  refuseFrameworkFeatures(job, found.format, uses);
  const tools = describe(job, found, uses);
  const cardInputs = await buildCards(source, tools);
  const names = found.format === "suite" ? [job.name] : tools.map(({ file }) => file);
  const notes = [
    ...source.installed.notes,
    ...found.tools.flatMap((tool) => tool.notes ?? []),
    ...absenceNotes(job, found.format, uses),
    ...speedNotes(found),
  ];

  report(`Building ${names.join(", ")}`);
  const plan = planSnapshot(job, found);
  const learned = { found, tools, uses };
  const component = await assemble(source, learned, plan).catch((error) => {
    if (!(error instanceof StaleSnapshot)) throw error;
    notes.push(
      "In the engine, its top-level code uses something that differs between calls, so it and its dependencies load again on every call.",
    );
    return assemble(source, learned, { snapshot: "dependencies", dependencies: [] });
  });
  for (const index of names.keys()) fs.writeFileSync(path.join(job.out, `${index}.wasm`), select(component, index));

  const described = tools.map((tool) => ({ ...tool, name: tool.file }));
  const hints = { notes, variables: environmentNames(job, uses, found), described };
  writeResult(job, names, [...bundled.inputs, ...cardInputs], source.installed, hints);
}

/** @param {import("./job.mjs").Job} job */
async function buildOwnServer(job) {
  const installed = install(job, (name) => STOOD_IN_FOR.includes(name));
  report(`Building ${job.name}`);
  const description = `The MCP server in the folder ${job.name}`;
  const { component, hints, inputs } = await buildServer(job, { description, installed });
  fs.writeFileSync(path.join(job.out, "0.wasm"), component);
  const own = inputs.filter((file) => !file.startsWith(installed.folder));
  writeResult(job, [job.name], own, installed, { ...hints, notes: [...installed.notes, ...hints.notes] });
}

/**
 * @param {import("./job.mjs").Job} job
 * @param {string[]} tools
 * @param {string[]} files The author's files that were read.
 * @param {import("./dependencies.mjs").Installed} installed
 * @param {{notes: string[], variables: string[]}} hints
 */
function writeResult(job, tools, files, installed, hints) {
  const inputs = [...new Set([...files, ...files.flatMap(settingsFor), ...installed.inputs])].sort();
  const result = { ...hints, tools, inputs, notes: [...new Set(hints.notes)] };
  fs.writeFileSync(path.join(job.out, "result.json"), JSON.stringify(result));
}

await runJob((job) => {
  if (job.task) return runServerJob(job);
  return job.isServer ? buildOwnServer(job) : build(job);
});
