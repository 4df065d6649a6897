// `ctx.tools`.

import { Unsupported } from "../../failure.ts";
import type { Json } from "../../tool.ts";
import { only } from "../only.ts";
import { type Definition, defineTool } from "./dsh-tools.ts";

const CONTENT_HOOKS = ["projectContent", "finalizeContent"];

/** In the DSL every value is a property's spec. JSON Schema has `type: "object"`, or is empty. */
function isDsl(parameters: Json = {}): boolean {
  const values = Object.values(parameters);
  return values.length > 0 && values.every((value) => "type" in Object(value) || "oneOf" in Object(value));
}

/** Each registered tool is added to `definitions`. */
export function createRegistry(definitions: Set<Definition>): object {
  function register(given: Definition): () => void {
    const hook = CONTENT_HOOKS.find((name) => given[name]);
    if (hook) throw new Unsupported(`${given.name}: ${hook}`, "shape the content in output.render");
    const definition = isDsl(given.parameters) ? defineTool(given) : given;
    definitions.add(definition);
    return () => definitions.delete(definition);
  }
  const get = (name: string) => [...definitions].find((definition) => definition.name === name);
  return only("ctx.tools", { register, get }, "a plugin can only register tools here");
}
