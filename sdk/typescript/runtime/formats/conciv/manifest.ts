// What all the tools of one extension share in their manifests, and what the build says about the extension.

import { Unsupported } from "../../failure.ts";
import { parse, toJsonSchema } from "../../schema.ts";
import type { Json } from "../../tool.ts";
import { ABSENT, boot } from "./boot.ts";
import type { Extension, ToolBuilder } from "./extension.ts";

const KEPT_FIELDS = ["name", "configSchema", "tools", "systemPrompt"];
const KEPT_RESULTS = ["context", "dispose"];

interface Rehearsal {
  /** The parts of the server's API that `.server()` took. */
  taken: Set<string>;
  /** The keys of what it returned. `undefined` if it failed. */
  returned?: string[];
}

function givenKeys(fields: object): string[] {
  return Object.entries(fields).flatMap(([key, value]) => (value === undefined ? [] : [key]));
}

/** An empty object if the schema requires a value, since there is no config at build time. */
async function defaultConfig({ definition }: Extension): Promise<unknown> {
  try {
    return await parse(definition.configSchema, {}, "invalid_config");
  } catch {
    return {};
  }
}

/** An error other than an unsupported feature may only mean that there is no config or grant yet. */
async function rehearse(extension: Extension, config: unknown): Promise<Rehearsal> {
  const taken = new Set<string>();
  try {
    return { taken, returned: givenKeys((await boot(extension, config, taken)) ?? {}) };
  } catch (error) {
    if (error instanceof Unsupported) throw error;
    return { taken };
  }
}

function leftOut(extension: Extension, { taken, returned = [] }: Rehearsal): string[] {
  const fields = givenKeys(extension.definition).filter((key) => !KEPT_FIELDS.includes(key));
  const parts = fields.map((field) => `\`${field}\``);
  if (extension.hasClient) parts.push("`.client()`");
  for (const tool of (extension.definition.tools ?? []) as ToolBuilder[]) {
    if (tool.runsInPage) parts.push(`the page's tool ${tool.name}`);
  }
  if (taken.has("app")) parts.push("the routes on `app`");
  for (const key of returned) {
    if (!KEPT_RESULTS.includes(key)) parts.push(`\`${key}\` from \`.server()\``);
  }
  return parts;
}

function instructionsOf({ name, definition }: Extension, config: unknown, notes: string[]): unknown {
  const { systemPrompt } = definition;
  if (typeof systemPrompt !== "function") return systemPrompt;
  try {
    const text = systemPrompt(config, { cwd: "." });
    notes.push(`${name}: systemPrompt is computed, and keeps the text that it had with the default config.`);
    return text;
  } catch (error) {
    notes.push(`${name}: systemPrompt is left out, since it has no text at build time: ${(error as Error).message}`);
    return undefined;
  }
}

export async function describeExtension(extension: Extension): Promise<{ manifest: Json; notes: string[] }> {
  const { name, definition } = extension;
  const config = await defaultConfig(extension);
  const rehearsal = await rehearse(extension, config);
  const notes: string[] = [];
  const parts = leftOut(extension, rehearsal);
  if (parts.length > 0) notes.push(`${name}: there is no page here, so these are left out: ${parts.join(", ")}.`);
  for (const part of ABSENT.filter((part) => rehearsal.taken.has(part))) {
    notes.push(`${name}: the server's \`${part}\` is left out. A call that uses it fails.`);
  }
  if (!rehearsal.returned) {
    notes.push(`${name}: .server() cannot run at build time. Only its \`context\` and \`dispose\` are used.`);
  }
  const manifest = {
    instructions: instructionsOf(extension, config, notes),
    configSchema: toJsonSchema(definition.configSchema, "input", "configSchema"),
    needs: rehearsal.taken.has("stateDir") ? { store: true } : undefined,
  };
  return { manifest, notes };
}
