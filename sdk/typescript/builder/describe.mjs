// Settles each tool's name, description, input schema and manifest.

import { BuildError } from "./job.mjs";
import { pluginNeeds } from "./needs.mjs";

/**
 * @typedef {object} Described
 * @property {string} file The stem of its .wasm file.
 * @property {string} name Its name in the source.
 * @property {string} description
 * @property {object} inputSchema
 * @property {Record<string, unknown>} manifest
 * @property {boolean} hasComponent
 */

/** The needs that are no lists. */
const SWITCHES = ["store", "keepAlive"];

/** @param {unknown} list */
const isStrings = (list) => Array.isArray(list) && list.every((item) => typeof item === "string");

/** @type {Record<string, {fits: (value: unknown) => boolean, fields: string[]}>} */
const FIELD_TYPES = {
  "a string": {
    fits: (value) => typeof value === "string",
    fields: ["title", "category", "subcategory", "card", "instructions"],
  },
  "a boolean": {
    fits: (value) => typeof value === "boolean",
    fields: ["dangerous", "rerun", "rerunWithDifferentParameters"],
  },
  "a number above 0": { fits: (value) => typeof value === "number" && value > 0, fields: ["timeoutSeconds"] },
  "a whole number": { fits: (value) => Number.isInteger(value) && Number(value) >= 0, fields: ["retries"] },
  "an array of strings": { fits: isStrings, fields: ["prerequisites"] },
};

/** @param {object | undefined} fields */
const given = (fields) =>
  Object.fromEntries(Object.entries(fields ?? {}).filter(([, value]) => value !== null && value !== undefined));

/**
 * @param {Record<string, unknown>} manifest
 * @param {(message: string) => Error} fault
 */
function checkManifest(manifest, fault) {
  for (const [expected, { fits, fields }] of Object.entries(FIELD_TYPES)) {
    const field = fields.find((name) => name in manifest && !fits(manifest[name]));
    if (field) throw fault(`\`${field}\` must be ${expected}`);
  }
  const kinds = ["read", "write", "net", "secrets", "run", ...SWITCHES];
  for (const [kind, list] of Object.entries(Object(manifest.needs))) {
    if (!kinds.includes(kind)) throw fault(`needs.${kind} is unknown; use ${kinds.join(", ")}`);
    if (SWITCHES.includes(kind) && typeof list !== "boolean") throw fault(`needs.${kind} must be a boolean`);
    if (!SWITCHES.includes(kind) && !isStrings(list)) throw fault(`needs.${kind} must be an array of strings`);
  }
}

/**
 * A plain tool declares no name, and has its source's. Clients take no dot in a name, which conciv allows.
 * @param {import("./job.mjs").Job} job
 * @param {import("../runtime/survey.ts").Survey} found
 * @param {unknown} name
 */
function fileOf(job, { format, tools }, name) {
  if (!name && tools.length === 1) return job.name;
  return typeof name === "string" && format === "conciv" ? name.replaceAll(".", "_") : name;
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
  const taken = new Set();
  return tools.map((tool) => {
    const file = fileOf(job, found, tool.name);
    const fault = (/** @type {string} */ message) =>
      BuildError.at(job.entry, tool.name ? `${tool.name}: ${message}` : message);
    if (typeof file !== "string" || !/^[A-Za-z0-9][\w-]{0,63}$/.test(file)) {
      throw fault("a tool's name is 1 to 64 letters, digits, _ or -, and starts with a letter or digit; rename it");
    }
    if (taken.has(file.toLowerCase())) throw fault("two tools have this name; rename one");
    taken.add(file.toLowerCase());

    const description = job.declared?.description ?? tool.description;
    if (typeof description !== "string" || !description.trim()) {
      throw fault("it has no `description`; add a string that tells the model what the tool does");
    }
    const inputSchema = Object(job.declared?.inputSchema ?? tool.inputSchema);
    if (inputSchema.type !== "object")
      throw fault('`inputSchema` must describe an object: z.object({ … }) or { type: "object", … }');

    const own = { ...tool.manifest };
    if (format === "deepseek" && !tool.statesNeeds) own.needs = pluginNeeds(Object(own.needs), uses);
    const render = tool.renders && mayRender(format, uses);
    const sibling = format !== "suite" && tools.length > 1 ? { nameInSource: tool.name } : {};
    const manifest = { ...given(own), ...given(job.declared?.manifest), ...sibling, render };
    checkManifest(manifest, fault);
    return { file, name: tool.name, description, inputSchema, manifest, hasComponent: tool.hasComponent === true };
  });
}
