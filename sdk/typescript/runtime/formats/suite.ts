// Several tools in one component: `export const suite = { NAME: { description, inputSchema, handler } }`.

import { toJsonSchema } from "../schema.ts";
import { type Adapter, holderOf, type Json, type Tool } from "../tool.ts";
import { adapt as plain } from "./plain.ts";

/** They belong to the file, so they are the module's exports and no one tool's. */
const SHARED = ["needs", "configSchema", "timeoutSeconds", "retries", "instructions"];

export const adapt: Adapter = (module, options) => {
  const exports = holderOf(module, "suite");
  const shared = () => ({
    ...Object.fromEntries(SHARED.map((field) => [field, exports[field]])),
    configSchema: toJsonSchema(exports.configSchema, "input", "configSchema"),
  });
  return Object.entries(exports.suite as Record<string, Json>).map(([name, fields]) => {
    const misplaced = [...SHARED, "card"].find((field) => field in fields);
    if (misplaced) throw new Error(`${name}: \`${misplaced}\` is not for one tool of a suite`);
    const [tool] = plain(fields, options) as Tool[];
    const describe = async () => {
      const own = await tool.describe();
      return { ...own, manifest: { ...own.manifest, ...shared() }, suiteDescription: exports.description };
    };
    return { ...tool, name, describe };
  });
};
