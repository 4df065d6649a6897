// Reads Schemastery, the language of a plugin's `Config`.

import { toJsonSchema } from "../../schema.ts";
import type { Json } from "../../tool.ts";

interface Schemastery {
  type: string;
  meta: Json & { pattern?: { source: string } };
  value?: unknown;
  inner: Schemastery;
  list: Schemastery[];
  dict: Record<string, Schemastery>;
}

function shapeOf({ type, meta, value, inner, list, dict }: Schemastery): Json {
  switch (type) {
    case "string":
      return { type, minLength: meta.min, maxLength: meta.max, pattern: meta.pattern?.source };
    case "number":
      return { type: meta.step === 1 ? "integer" : type, minimum: meta.min, maximum: meta.max };
    case "boolean":
      return { type };
    case "const":
      return { const: value };
    case "array":
      return { type, items: fromSchemastery(inner), minItems: meta.min, maxItems: meta.max };
    case "tuple":
      return { type: "array", prefixItems: list.map(fromSchemastery) };
    case "dict":
      return { type: "object", additionalProperties: fromSchemastery(inner) };
    case "object":
      return {
        type,
        properties: Object.fromEntries(Object.entries(dict).map(([key, field]) => [key, fromSchemastery(field)])),
        required: Object.keys(dict).filter((key) => dict[key].meta.required),
      };
    case "union":
      return { anyOf: list.map(fromSchemastery) };
    case "intersect":
      return { allOf: list.map(fromSchemastery) };
    case "transform":
      return fromSchemastery(inner);
    default:
      // Schemastery itself still checks the value, on each call.
      return {};
  }
}

function fromSchemastery(schema: Schemastery): Json {
  const { description, default: fallback } = schema.meta;
  return {
    ...shapeOf(schema),
    description: typeof description === "string" ? description : undefined,
    default: fallback,
  };
}

const isSchemastery = (schema: unknown): schema is Schemastery => typeof schema === "function" && "meta" in schema;

export function configJsonSchema(Config: unknown): Json | undefined {
  return isSchemastery(Config)
    ? fromSchemastery(Config)
    : (toJsonSchema(Config, "input", "Config") as Json | undefined);
}

/** The top-level fields that are marked with `.role(role)`. */
export function fieldsWithRole(Config: unknown, role: string): [key: string, field: Schemastery][] {
  if (!isSchemastery(Config) || Config.type !== "object") return [];
  return Object.entries(Config.dict).filter(([, field]) => field.meta.role === role);
}
