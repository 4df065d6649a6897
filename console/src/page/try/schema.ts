// Which control suits a schema, and what it starts with.

import { isObject } from "../../shared/mcp.ts";
import type { Schema } from "../types.ts";

export type Control = "options" | "boolean" | "number" | "string" | "object" | "array" | "json";

/** "This or null" is edited as "this, or left out". */
export function simplified(schema: Schema): Schema {
  const { anyOf, oneOf, ...rest } = schema;
  const branches = (anyOf ?? oneOf)?.filter((branch) => branch.type !== "null");
  if (branches?.length === 1) return simplified({ ...branches[0], ...rest });
  if (branches?.every((branch) => "const" in branch || branch.enum)) {
    return { ...rest, enum: branches.flatMap((branch) => branch.enum ?? [branch.const]) };
  }
  const types = [schema.type ?? []].flat().filter((type) => type !== "null");
  return {
    ...schema,
    enum: "const" in schema ? [schema.const] : schema.enum,
    type: types.length === 1 ? types[0] : undefined,
  };
}

export function controlFor({ type, enum: options, properties = {} }: Schema): Control {
  if (options) return "options";
  if (type === "integer") return "number";
  if (type === "object") return Object.keys(properties).length > 0 ? "object" : "json";
  return type === "boolean" || type === "number" || type === "string" || type === "array" ? type : "json";
}

/** `undefined` leaves the field out. */
export function initial(given: Schema, isRequired: boolean): unknown {
  const schema = simplified(given);
  if (schema.default !== undefined && schema.default !== null) return schema.default;
  if (!isRequired) return undefined;
  if (schema.enum) return schema.enum[0];
  if (schema.type !== "object")
    return ({ string: "", boolean: false, array: [] } as Record<string, unknown>)[`${schema.type}`];
  const fields = Object.entries(schema.properties ?? {});
  return Object.fromEntries(fields.map(([name, field]) => [name, initial(field, isNeeded(schema, name))]));
}

export function isNeeded(schema: Schema, name: string): boolean {
  return schema.required?.includes(name) === true;
}

export function fieldOf(value: unknown, name: string): unknown {
  return isObject(value) && Object.hasOwn(value, name) ? value[name] : undefined;
}
