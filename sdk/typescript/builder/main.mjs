// Usage: node main.mjs JOB.json
// Builds one source into `out/NAME.wasm` for each of its tools, and writes `out/result.json`.

import fs from "node:fs";
import path from "node:path";
import { bundle, loader, runtimeFile, withFacts } from "./bundle.mjs";
import { buildCards } from "./card.mjs";
import { componentize, StaleSnapshot, select } from "./componentize.mjs";
import { install } from "./dependencies.mjs";
import { describe } from "./describe.mjs";
import { REJECTIONS_ADDRESS } from "./engine.mjs";
import { BuildError, report } from "./job.mjs";
import { environmentNames, environmentNotes, speedNotes } from "./notes.mjs";
import { partsFor } from "./parts.mjs";
import { bundleForSurvey, planSnapshot, survey } from "./survey.mjs";
import { unicodeProperties } from "./unicode.mjs";
import { refuseAbsent, refuseFrameworkFeatures } from "./unsupported.mjs";
import { usesOf } from "./uses.mjs";

/**
 * @param {import("./bundle.mjs").Source} source
 * @param {{format: string, tools: import("./describe.mjs").Described[], uses: import("./uses.mjs").Use[]}} learned
 * @param {import("./survey.mjs").Plan} plan
 */
async function assemble(source, { format, tools, uses }, plan) {
  const { job } = source;
  const exports = ["tool", "manifest", ...(tools.some(({ manifest }) => manifest.render) ? ["render"] : [])];
  const root = `import { start } from ${runtimeFile("component.ts")};
    import { adapt } from ${runtimeFile(`formats/${format}.ts`)};
    export const { ${exports} } = await start({
      adapt,
      handler: ${JSON.stringify(job.handler)},
      load: ${loader(job.entry)},
      parts: [${source.parts?.files.map(loader)}],
      dependencies: [${plan.dependencies.map(loader)}],
      snapshot: "${plan.snapshot}",
    });`;
  const bundled = await bundle(source, "engine", root);
  const code = withFacts(bundled, {
    tools: tools.map(({ name, description, inputSchema, manifest }) => ({
      name,
      description,
      inputSchema: JSON.stringify(inputSchema),
      manifest: JSON.stringify(manifest),
    })),
    properties: unicodeProperties(bundled.code, uses),
    rejectionsAddress: REJECTIONS_ADDRESS,
  });
  return componentize(job, code, bundled.interfaces, exports);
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

/** @param {import("./bundle.mjs").Source} source */
async function examine(source) {
  const bundled = await bundleForSurvey(source);
  const uses = usesOf(source.job, bundled);
  refuseAbsent(uses);
  const found = await survey(source.job, bundled, uses);
  return { source: { ...source, parts: partsFor(bundled) }, bundled, uses, found };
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
  refuseFrameworkFeatures(found.format, uses);
  const tools = describe(job, found, uses);
  const cardInputs = await buildCards(source, tools);
  const names = tools.map(({ file }) => file);
  const notes = [
    ...source.installed.notes,
    ...found.tools.flatMap((tool) => tool.notes ?? []),
    ...environmentNotes(environmentNames(uses, found), names),
    ...speedNotes(found),
  ];

  report(`Building ${names.join(", ")}`);
  const plan = await planSnapshot(source, found, bundled.dependencies);
  const learned = { format: found.format, tools, uses };
  const component = await assemble(source, learned, plan).catch((error) => {
    if (!(error instanceof StaleSnapshot)) throw error;
    notes.push(
      "In the engine, its top-level code uses something that differs between calls, so it and its dependencies load again on every call.",
    );
    return assemble(source, learned, { snapshot: "dependencies", dependencies: [] });
  });
  for (const [index, name] of names.entries())
    fs.writeFileSync(path.join(job.out, `${name}.wasm`), select(component, index));

  const files = [...bundled.inputs, ...cardInputs];
  const inputs = [...new Set([...files, ...files.flatMap(settingsFor), ...source.installed.inputs])].sort();
  fs.writeFileSync(
    path.join(job.out, "result.json"),
    JSON.stringify({ tools: names, inputs, notes: [...new Set(notes)] }),
  );
}

try {
  /** @type {import("./job.mjs").Job} */
  const job = JSON.parse(fs.readFileSync(process.argv[2], "utf8"));
  for (const folder of [job.work, job.out]) fs.mkdirSync(folder, { recursive: true });
  // esbuild reports real paths, and these are compared with its.
  for (const key of /** @type {const} */ (["source", "entry", "work"])) job[key] = fs.realpathSync(job[key]);
  await build({ ...job, handler: job.handler ?? null });
} catch (error) {
  report(
    error instanceof BuildError ? error.message : `The TypeScript builder failed: ${Object(error).stack ?? error}`,
  );
  process.exitCode = 1;
}
