// A schema is JSON Schema, or a Standard Schema that can give JSON Schema.

import { Failure } from "./failure.ts";
import { andThen } from "./tool.ts";

type Side = "input" | "output";
type Outcome = { value?: unknown; issues?: { message: string; path?: unknown[] }[] };

interface Standard {
  vendor: string;
  validate(value: unknown): Outcome | Promise<Outcome>;
  jsonSchema?: Record<Side, (options: { target: string }) => unknown>;
}

function standardOf(schema: unknown): Standard | undefined {
  return (schema as { "~standard"?: Standard } | undefined)?.["~standard"];
}

export function toJsonSchema(schema: unknown, side: Side, label: string): unknown {
  const standard = standardOf(schema);
  if (!standard) return schema;
  if (!standard.jsonSchema) {
    throw new Error(
      `${label} is a ${standard.vendor} schema that cannot give JSON Schema; use zod 4.2 or later, or convert it first`,
    );
  }
  try {
    return standard.jsonSchema[side]({ target: "draft-2020-12" });
  } catch (error) {
    throw new Error(`${label} has no JSON Schema: ${(error as Error).message}`);
  }
}

/** Applies a Standard Schema's defaults, transforms and refinements. The host has checked the rest. */
export function parse(schema: unknown, value: unknown, code: string): unknown {
  const standard = standardOf(schema);
  if (!standard) return value;
  return andThen(standard.validate(value), ({ value, issues }) => {
    if (!issues) return value;
    const lines = issues.map(({ message, path = [] }) => {
      const place = path.map((step) => String(Object(step).key ?? step)).join(".");
      return place ? `${place}: ${message}` : message;
    });
    throw new Failure(code, lines.join("; "));
  });
}
