// toolcell's own format, which is Dari's with more exports.

import { parse, toJsonSchema } from "../schema.ts";
import { type Adapter, andThen, holderOf, type Json, type Tool } from "../tool.ts";

/** Exports that go into the manifest as they are. */
const FIELDS = [
  "title",
  "instructions",
  "needs",
  "category",
  "subcategory",
  "associatedCommands",
  "dangerous",
  "prerequisites",
  "rerun",
  "rerunWithDifferentParameters",
  "timeoutSeconds",
  "retries",
  "card",
  "instructions",
];

export const adapt: Adapter = (module, options) => {
  const name = options.handler ?? "handler";
  const exports = holderOf(module, name);
  const { inputSchema, render, [name]: handler } = exports;
  if (typeof handler !== "function") {
    throw new Error(`it exports no function \`${name}\`; add \`export function ${name}(input) { … }\``);
  }
  const run = (input: unknown) => handler.call(exports, input);
  const tool: Tool = {
    name: "",
    describe: () => ({
      description: exports.description,
      inputSchema: toJsonSchema(inputSchema, "input", "inputSchema"),
      manifest: {
        ...Object.fromEntries(FIELDS.map((field) => [field, exports[field]])),
        outputSchema: toJsonSchema(exports.outputSchema, "output", "outputSchema"),
        configSchema: toJsonSchema(exports.configSchema, "input", "configSchema"),
      },
    }),
    call: (input) => andThen(parse(inputSchema, input, "invalid_input"), run),
  };
  if (typeof render === "function") {
    tool.render = (input: Json, value) =>
      andThen(parse(inputSchema, input, "invalid_input"), (parsed) => render(parsed, value));
  }
  return [tool];
};
