// Settles each tool's name, description, input schema and manifest.

import path from "node:path";
import { BuildError } from "./job.mjs";

/**
 * @typedef {object} Described
 * @property {string} file The stem of its .wasm file.
 * @property {string} name Its name in the source.
 * @property {string} description
 * @property {object} inputSchema
 * @property {Record<string, unknown>} manifest
 * @property {boolean} hasComponent
 */

/** Features that a handler uses only when it is called, so that loading the source does not show them. */
const CALL_TIME_FEATURES = {
  deepseek: /\bctx\.(?:jobs|tools\.(?:guard|execute))\b|\b(?:exec\.)?agent\??\.inject\b/,
  conciv: /\bctx\.permission\.assert\b/,
};

/**
 * @param {import("./job.mjs").Job} job
 * @param {string} format
 * @param {import("./bundle.mjs").Bundle} bundled
 */
export function refuseUnsupported(job, format, { authored }) {
  const features = new Map(Object.entries(CALL_TIME_FEATURES)).get(format);
  for (const { text, place } of authored) {
    const feature = features?.exec(text)?.[0];
    if (!feature) continue;
    const message = `${feature} is not supported: a call ends when its handler returns, and cannot reach the agent; return the result instead`;
    throw BuildError.at(path.resolve(job.source, place), message);
  }
}

/** @param {object | undefined} fields */
const given = (fields) => Object.fromEntries(Object.entries(fields ?? {}).filter(([, value]) => value !== null && value !== undefined));

/**
 * @param {Record<string, unknown>} manifest
 * @param {(message: string) => Error} fault
 */
function checkNeeds({ needs = {} }, fault) {
  const kinds = ["read", "write", "net", "secrets", "run"];
  for (const [kind, list] of Object.entries(Object(needs))) {
    if (!kinds.includes(kind)) throw fault(`needs.${kind} is unknown; use ${kinds.join(", ")}`);
    if (!Array.isArray(list) || list.some((item) => typeof item !== "string")) throw fault(`needs.${kind} must be an array of strings`);
  }
}

/**
 * @param {import("./job.mjs").Job} job
 * @param {import("../runtime/survey.ts").Survey} found
 * @returns {Described[]}
 */
export function describe(job, { tools }) {
  if (tools.length === 0) throw BuildError.at(job.entry, "it defines no tool; add one");
  const taken = new Set();
  return tools.map((tool) => {
    const file = tools.length === 1 ? job.name : tool.name;
    const fault = (/** @type {string} */ message) => BuildError.at(job.entry, tool.name ? `${tool.name}: ${message}` : message);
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
    if (inputSchema.type !== "object") throw fault('`inputSchema` must describe an object: z.object({ … }) or { type: "object", … }');

    const manifest = { ...given(tool.manifest), ...given(job.declared?.manifest), render: tool.renders };
    checkNeeds(manifest, fault);
    return { file, name: tool.name, description, inputSchema, manifest, hasComponent: tool.hasComponent === true };
  });
}
