// A plugin's `Config`: its schema for the manifest, and its value for `apply`.

import { config } from "../../host.ts";
import { env } from "../../node/process.ts";
import { parse } from "../../schema.ts";
import type { Json } from "../../tool.ts";
import type { Plugin } from "./plugin.ts";
import { configJsonSchema, fieldsWithRole } from "./schemastery.ts";

const SAMPLES: Json = { string: "", number: 0, integer: 0, boolean: false, array: [], object: {} };

/** For each field that holds a key, the secret that can fill it, so that the key stays out of toolcell.toml. */
export function secretFields({ name = "", Config }: Plugin): [field: string, secret: string][] {
  return fieldsWithRole(Config, "secret").map(([field]) => {
    const words = `${name} ${field.replace(/([a-z\d])([A-Z])/g, "$1 $2")}`.match(/[A-Za-z\d]+/g) ?? [];
    return [field, words.join("_").toUpperCase()];
  });
}

/** `sections` are the names that the plugin registered with `ctx.settings`. */
export function configSchemaOf(plugin: Plugin, sections: string[]): Json | undefined {
  const schema = configJsonSchema(plugin.Config);
  if (!schema?.properties) return schema;
  const secrets = secretFields(plugin).map(([field]) => field);
  const section = { type: "object", description: "A section of the plugin's settings." };
  return {
    ...schema,
    properties: { ...Object.fromEntries(sections.map((name) => [name, section])), ...schema.properties },
    required: (schema.required as string[] | undefined)?.filter((field) => !secrets.includes(field)),
  };
}

function sampleOf(Config: unknown): Json {
  const properties = (configJsonSchema(Config)?.properties ?? {}) as Record<string, Json>;
  return Object.fromEntries(
    Object.entries(properties).map(([key, schema]) => [key, schema.default ?? SAMPLES[String(schema.type)]]),
  );
}

/** There is no config at build time, so a required value then gets a sample. */
export async function configOf(plugin: Plugin, describing: boolean): Promise<unknown> {
  // Reading the config would keep the plugin's tools out of the snapshot.
  if (!plugin.Config && !plugin.takesConfig) return {};
  const given = config();
  for (const [field, secret] of secretFields(plugin)) {
    if (!given[field] && env[secret]) given[field] = env[secret];
  }
  try {
    return await parse(plugin.Config, given, "invalid_config");
  } catch (error) {
    if (!describing) throw error;
    return sampleOf(plugin.Config);
  }
}
