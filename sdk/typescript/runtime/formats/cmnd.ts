// CMND: a module whose export is an array of tools.

import { Unsupported } from "../failure.ts";
import { memory, setMemory } from "../host.ts";
import { env } from "../node/process.ts";
import { toJsonSchema } from "../schema.ts";
import { type Adapter, holderOf, type Json, type Tool } from "../tool.ts";

/** The newer form of `rerun`, as the two booleans of the older one. */
const RERUN: Record<string, [same: boolean, different: boolean]> = {
  allowed: [true, true],
  disabled: [false, false],
  allowedWithDifferentParameters: [false, true],
};

function rerunRules({ name, rerun, rerunWithDifferentParameters }: Json): Json {
  if (typeof rerun !== "string") return { rerun, rerunWithDifferentParameters };
  if (!Object.hasOwn(RERUN, rerun)) {
    throw new Error(`${name}: rerun is "${rerun}"; use a boolean or one of ${Object.keys(RERUN).join(", ")}`);
  }
  return { rerun: RERUN[rerun][0], rerunWithDifferentParameters: RERUN[rerun][1] };
}

function toTool(definition: Json): Tool {
  const { name, runCmd, postCallPrompt, parameters } = definition;
  if (definition.functionType === "frontend") {
    throw new Unsupported(`${name}: functionType "frontend"`, "a tool runs in the sandbox, so make it a backend tool");
  }
  if (typeof runCmd !== "function") throw new Error(`${name}: runCmd must be a function`);
  const tool: Tool = {
    name: name as string,
    describe: () => ({
      description: definition.description,
      inputSchema: { type: "object", ...(toJsonSchema(parameters, "input", `${name}: parameters`) as Json) },
      manifest: {
        category: definition.category,
        subcategory: definition.subcategory,
        dangerous: definition.dangerous ?? definition.isDangerous,
        prerequisites: definition.prerequisites,
        associatedCommands: (definition.associatedCommands as unknown[] | undefined)?.map((hint) =>
          typeof hint === "string" ? { command: hint, description: "" } : hint,
        ),
        needs: definition.needs,
        ...rerunRules(definition),
      },
    }),
    async call(input) {
      const context = JSON.parse(env.TOOLCELL_CONTEXT ?? "{}");
      const result = await runCmd.call(definition, input, memory(), context);
      if (typeof result !== "object" || result === null || !("responseString" in result)) return result;
      if (result.memory) setMemory(result.memory);
      return result.responseString;
    },
  };
  if (postCallPrompt) {
    tool.render = (_, value) => [typeof value === "string" ? value : JSON.stringify(value), postCallPrompt];
  }
  return tool;
}

export const adapt: Adapter = (module) =>
  ((Array.isArray(module.default) ? module.default : holderOf(module, "tools").tools) as Json[]).map(toTool);
