// Settles each tool's name, description, input schema and manifest. The host checks them.

import { BuildError } from "./job.mjs";
import { pluginNeeds } from "./needs.mjs";

/**
 * @typedef {object} Described
 * @property {string} file The stem of its .wasm file.
 * @property {string} name Its name in the source.
 * @property {unknown} description
 * @property {unknown} inputSchema
 * @property {Record<string, unknown>} manifest
 * @property {boolean} hasComponent
 */

/** @param {object | undefined} fields */
const given = (fields) =>
  Object.fromEntries(Object.entries(fields ?? {}).filter(([, value]) => value !== null && value !== undefined));

/**
 * A plain tool declares no name, and has its source's. Clients take no dot in a name, which conciv allows.
 * @param {import("./job.mjs").Job} job
 * @param {import("../runtime/survey.ts").Survey} found
 * @param {unknown} name
 */
function fileOf(job, { format, tools }, name) {
  if (!name && tools.length === 1) return job.name;
  if (typeof name !== "string") return "";
  return format === "conciv" ? name.replaceAll(".", "_") : name;
}

/**
 * What a suite's `describe` returns. Each tool's manifest has the fields that they share.
 * @param {import("../runtime/survey.ts").Survey} found
 * @param {Described[]} tools
 */
export function describeSuite(found, tools) {
  const { needs, configSchema, timeoutSeconds, retries, instructions } = tools[0].manifest;
  return {
    ...{ needs, configSchema, timeoutSeconds, retries, instructions },
    description: found.tools[0].suiteDescription,
    tools: tools.map(({ name, description, inputSchema, manifest }) => ({
      ...manifest,
      name,
      description,
      inputSchema,
    })),
  };
}

/**
 * Rendering takes a second instance, which a conciv tool needs only for an image.
 * @param {string} format
 * @param {import("./uses.mjs").Use[]} uses
 */
function mayRender(format, uses) {
  return format !== "conciv" || uses.some(({ name }) => /^@conciv\/extension.*\.imageResult$/.test(name));
}

/**
 * @param {import("./job.mjs").Job} job
 * @param {import("../runtime/survey.ts").Survey} found
 * @param {import("./uses.mjs").Use[]} uses
 * @returns {Described[]}
 */
export function describe(job, found, uses) {
  const { format, tools } = found;
  if (tools.length === 0) throw BuildError.at(job.entry, "it defines no tool; add one");
  return tools.map((tool) => {
    const file = fileOf(job, found, tool.name);
    const description = job.declared?.description ?? tool.description;
    const inputSchema = job.declared?.inputSchema ?? tool.inputSchema;
    const own = { ...tool.manifest };
    if (format === "deepseek" && !tool.statesNeeds) own.needs = pluginNeeds(Object(own.needs), uses);
    const render = tool.renders && mayRender(format, uses);
    const sibling = format !== "suite" && tools.length > 1 ? { nameInSource: tool.name } : {};
    const manifest = { ...given(own), ...given(job.declared?.manifest), ...sibling, render };
    return { file, name: tool.name, description, inputSchema, manifest, hasComponent: tool.hasComponent === true };
  });
}
