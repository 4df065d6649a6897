// Turns an MCP server's code into a component that exports a suite.

import fs from "node:fs";
import { isBuiltin } from "node:module";
import path from "node:path";
import { NODE_MODULES } from "../builtins.mjs";
import { bundle, loader, runtimeFile, withFacts } from "../bundle.mjs";
import { componentize, StaleSnapshot } from "../componentize.mjs";
import { nothingInstalled } from "../dependencies.mjs";
import { REJECTIONS_ADDRESS } from "../engine.mjs";
import { BuildError } from "../job.mjs";
import { partsFor } from "../parts.mjs";
import { unicodeProperties } from "../unicode.mjs";
import { evaluate } from "../wizer.mjs";
import { bundleServer, LOCATES_ITSELF } from "./bundle.mjs";
import { dataFiles } from "./files.mjs";
import { hintsOn } from "./hints.mjs";
import { Layout } from "./layout.mjs";

/**
 * @typedef {import("../../runtime/server/survey.ts").Survey} Survey
 */

/**
 * The modules of Node that a bundle imports, and those that it may ask `createRequire` for.
 * @param {import("./bundle.mjs").Bundled} bundled
 */
function builtinsOf({ builtins, code }) {
  if (!/\bcreateRequire|\bgetBuiltinModule\b/.test(code)) return [...builtins];
  const quoted = [...code.matchAll(/\(["'`](?:node:)?([a-z_\d/]+)["'`]\)/g)].map((match) => match[1]);
  return [...new Set([...builtins, ...NODE_MODULES.keys(), ...quoted.filter((name) => isBuiltin(name))])];
}

/**
 * Lists of modules to load into the snapshot, the longest first.
 * @param {Layout} layout
 * @param {Survey} found
 */
function snapshotPlans(layout, { modules, hasLateTouch }) {
  const absolute = (/** @type {string} */ file) => path.resolve(layout.job.work, file);
  const isOwn = (/** @type {string} */ file) => !file.startsWith("builtin:") && layout.isOwn(absolute(file));
  // A later module of its own may read what an earlier one has set, so their order is kept.
  const firstStale = modules.findIndex((module) => isOwn(module.path) && !module.isTimeless);
  const timeless = modules.filter((module, index) => {
    if (!isOwn(module.path)) return module.isTimeless;
    return (firstStale < 0 || index < firstStale) && !(hasLateTouch && absolute(module.path) === layout.job.entry);
  });
  const paths = timeless.map((module) => module.path);
  return [paths, paths.filter((file) => !isOwn(file)), []].filter(
    (plan, index, all) => plan.length !== all[index - 1]?.length,
  );
}

/**
 * @param {import("../job.mjs").Job} job
 * @param {{description: string, installed: import("../dependencies.mjs").Installed}} server
 */
export async function buildServer(job, { description, installed }) {
  const layout = new Layout(job, installed);
  const bundled = await bundleServer(layout);
  const hints = hintsOn(layout, bundled);
  if (!bundled.code.includes("tools/list")) {
    const cause = "its program has no code that lists tools, so it is no MCP server, or only starts or downloads one";
    throw new BuildError([`${job.name}: ${cause}`, ...hints.notes].join("\n"));
  }
  const data = dataFiles(layout, bundled.inputs, (file) => LOCATES_ITSELF.test(fs.readFileSync(file, "utf8")));
  const guest = `${bundled.code}\nexport const files = ${JSON.stringify(data.files)};\n`;

  const own = bundled.inputs.filter((file) => layout.isOwn(file));
  const parts = { ...partsFor({ guestCode: bundled.code, inputs: own }), streams: true };
  // The runtime takes none of the server's packages for its own.
  const source = { job, installed: nothingInstalled(installed.folder), parts };
  const builtins = builtinsOf(bundled).map((name) => {
    const module = isBuiltin(`node:${name}`) ? `require("node:${name}")` : `require("${name}").default`;
    return `"${name}": () => ${module}`;
  });
  // Its patterns may come from anywhere, as those of a schema do.
  const properties = unicodeProperties(bundled.code, [{ name: "RegExp", place: job.entry }]);

  /**
   * @param {"component" | "survey"} target
   * @param {string[]} preloaded
   */
  async function withRuntime(target, preloaded) {
    const { launch, keyPattern, placeholder } = job;
    const settings = { description, entry: layout.inSandbox(job.entry), ...launch, keyPattern, placeholder, preloaded };
    const server = `{ makeCopy, files, builtins: { ${builtins} }, parts: [${parts.files.map(loader)}],
      settings: ${JSON.stringify(settings)} }`;
    const roots = {
      survey: `import { answer } from ${runtimeFile("survey-world.ts")};
        import { survey } from ${runtimeFile("server/survey.ts")};
        await answer(() => survey(${server}));`,
      component: `import { serve } from ${runtimeFile("server/component.ts")};
        export const { suite } = await serve(${server});`,
    };
    const runtime = await bundle({ ...source, builds: "node" }, target, roots[target]);
    const rejectionsAddress = target === "component" ? REJECTIONS_ADDRESS : undefined;
    const code = withFacts({ code: runtime.code, positions: bundled.positions }, { properties, rejectionsAddress });
    const scripts = { "runtime.js": `import { files, makeCopy } from "./bundle.js";\n${code}`, "bundle.js": guest };
    return { scripts, interfaces: runtime.interfaces };
  }

  /** @type {Survey} */
  const found = { modules: [], hasLateTouch: false, ...evaluate(job, (await withRuntime("survey", [])).scripts) };
  for (const preloaded of snapshotPlans(layout, found)) {
    const { scripts, interfaces } = await withRuntime("component", preloaded);
    try {
      const component = await componentize(job, scripts, interfaces, ["suite"]);
      return { component, hints, inputs: [...bundled.inputs, ...data.read] };
    } catch (error) {
      if (!(error instanceof StaleSnapshot) || preloaded.length === 0) throw error;
    }
  }
  throw new Error("the last plan loads nothing, and cannot be stale");
}
