// JSON Schema from the harness's parameter DSL.

import type { Json } from "../../tool.ts";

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
