// JSON Schema from the harness's two schema languages: the parameter DSL and Schemastery.

import { toJsonSchema } from "../schema.ts";
import type { Json } from "../tool.ts";

const ANNOTATIONS = ["description", "title", "default", "examples"];
const SCALAR = ["type", "enum", "const"];
const KEYS: Record<string, string[]> = {
  string: SCALAR,
  number: SCALAR,
  integer: SCALAR,
  boolean: SCALAR,
  null: SCALAR,
  array: ["type", "items"],
  object: ["type", "properties", "additionalProperties"],
  json: ["type"],
};

/** A map of property specs, which forms an open object. */
export function parametersJsonSchema(specs: Json, path: string): Json {
  const required: string[] = [];
  const properties = Object.entries(specs).map(([name, property]) => {
    const { required: isRequired, ...spec } = property as Json;
    if (isRequired === true) required.push(name);
    else if (isRequired !== undefined) throw new Error(`${path}.${name}.required must be true, or left out`);
    return [name, valueJsonSchema(spec, `${path}.${name}`)];
  });
  return { type: "object", properties: Object.fromEntries(properties), ...(required.length > 0 && { required }) };
}

export function valueJsonSchema(spec: Json, path: string): Json {
  const { type, oneOf, items, properties } = spec;
  if (!oneOf && !Object.hasOwn(KEYS, String(type))) {
    throw new Error(`${path}.type must be one of ${Object.keys(KEYS).join(", ")}`);
  }
  const allowed = [...ANNOTATIONS, ...(oneOf ? ["oneOf"] : KEYS[String(type)])];
  const stray = Object.keys(spec).find((key) => !allowed.includes(key));
  if (stray) throw new Error(`${path}.${stray} is not part of the parameter DSL; check it in execute instead`);

  if (oneOf) {
    if (!Array.isArray(oneOf) || oneOf.length < 2) throw new Error(`${path}.oneOf needs two or more schemas`);
    return { ...spec, oneOf: oneOf.map((branch, index) => valueJsonSchema(branch, `${path}.oneOf[${index}]`)) };
  }
  if (type === "json") return { ...spec, type: undefined };
  if (type === "array" && items) return { ...spec, items: valueJsonSchema(items as Json, `${path}.items`) };
  if (type !== "object") return spec;
  if (typeof spec.additionalProperties !== "boolean") {
    throw new Error(`${path}.additionalProperties must be true or false`);
  }
  return { ...spec, ...parametersJsonSchema((properties ?? {}) as Json, `${path}.properties`) };
}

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

export function configJsonSchema(Config: unknown): unknown {
  const isSchemastery = typeof Config === "function" && "meta" in Config;
  return isSchemastery ? fromSchemastery(Config as unknown as Schemastery) : toJsonSchema(Config, "input", "Config");
}
