// Stands in for `@deepseek-ai/dsh-tools`.

import type { Json } from "../../tool.ts";
import { HarnessError } from "./dsh-llm.ts";
import { parametersJsonSchema, valueJsonSchema } from "./parameters.ts";

export { HarnessError };

export const TOOL_ABORTED = "ABORTED";

/** What `ctx.tools.register` takes. Its schemas are JSON Schema. */
export interface Definition extends Json {
  name: string;
  parameters?: Json;
  output?: { schema?: Json; render?: (args: Json, value: unknown) => unknown };
  execute(args: Json, exec: Json): unknown;
  timeoutMs?: number;
}

export class ToolArgsError extends HarnessError {
  readonly violations: string[];

  constructor(violations: string | string[]) {
    const list = [violations].flat();
    super(`invalid arguments: ${list.join("; ")}`, "INVALID_ARGS");
    this.violations = list;
  }
}

export const parameterSchemaSpecToJsonSchema = (specs: Json): Json => parametersJsonSchema(specs, "parameters");
export const valueSchemaSpecToJsonSchema = (spec: Json): Json => valueJsonSchema(spec, "schema");

/** Turns the schemas of `options` from the parameter DSL into JSON Schema. */
export function defineTool(options: Definition): Definition {
  const { name, parameters = {}, output } = options;
  try {
    const schema = output?.schema && valueJsonSchema(output.schema, "output.schema");
    return {
      ...options,
      parameters: parametersJsonSchema(parameters, "parameters"),
      output: output && { ...output, schema },
    };
  } catch (error) {
    throw new Error(`${name}: ${(error as Error).message}`);
  }
}
