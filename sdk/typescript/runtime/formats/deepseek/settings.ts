// `ctx.settings`. A section's values are those under its name in the operator's config.

import { Failure } from "../../failure.ts";
import { config } from "../../host.ts";
import type { Json } from "../../tool.ts";
import { only } from "../only.ts";

/** A Schemastery schema: it checks a value and fills in defaults. */
export type Resolver = (value: Json) => Json;

interface Options {
  base?: Json;
  validate?(value: Json): void;
}

export interface Settings {
  register(name: string, schema: Resolver, options?: Options): { get(): Json };
  get(name: string): Json | undefined;
}

const READ_ONLY = "a person changes settings, with `toolcell allow NAME --config`";

const isTable = (value: unknown): value is Json => typeof value === "object" && value !== null && !Array.isArray(value);

function layered(lower: Json, upper: Json): Json {
  const merged = { ...lower };
  for (const [key, value] of Object.entries(upper)) {
    const below = lower[key];
    merged[key] = isTable(below) && isTable(value) ? layered(below, value) : value;
  }
  return merged;
}

function resolve(name: string, schema: Resolver, { base = {}, validate }: Options): Json {
  const given = config()[name];
  try {
    const value = schema(isTable(given) ? layered(base, given) : base);
    validate?.(value);
    return value;
  } catch (error) {
    throw new Failure("invalid_config", `${name}: ${(error as Error).message}`);
  }
}

/** Each registered section is added to `sections`. */
export function createSettings(sections: Map<string, Json>): Settings {
  function register(name: string, schema: Resolver, options: Options = {}) {
    if (sections.has(name)) throw new Error(`settings namespace "${name}" is already registered`);
    const value = resolve(name, schema, options);
    sections.set(name, value);
    // Config never changes during a call, so a watcher has nothing to hear.
    const watch = () => () => {};
    return only(`the settings section ${name}`, { get: () => value, watch }, READ_ONLY);
  }
  return only("ctx.settings", { register, get: (name: string) => sections.get(name) }, READ_ONLY);
}
