// The DeepSeek harness: a plugin that registers tools. `deepseek/` has its services, and stands in for its packages.

import { Unsupported } from "../failure.ts";
import type { Adapter, Description, Json, Tool } from "../tool.ts";
import { configOf } from "./deepseek/config.ts";
import { Harness } from "./deepseek/context.ts";
import type { Definition } from "./deepseek/dsh-tools.ts";
import { describePlugin } from "./deepseek/manifest.ts";
import { type Plugin, toPlugin } from "./deepseek/plugin.ts";

const PRESENTERS = ["presentCall", "presentResult"];

function describe(definition: Definition, plugin: Plugin, harness: Harness): Description {
  const { description, guidance, parameters, output, timeoutMs } = definition;
  const { manifest, notes } = describePlugin(plugin, harness);
  for (const presenter of PRESENTERS.filter((name) => definition[name])) {
    notes.push(`${presenter} is left out, since only the harness's own clients show it.`);
  }
  return {
    description: [description, guidance].filter((part) => typeof part === "string").join("\n"),
    inputSchema: { type: "object", ...parameters },
    manifest: {
      ...manifest,
      outputSchema: output?.schema,
      timeoutSeconds: timeoutMs && Math.ceil(timeoutMs / 1000),
      needs: definition.needs ?? manifest.needs,
    },
    notes,
    statesNeeds: definition.needs !== undefined,
  };
}

/** It has no `agent`, like a call that the harness makes outside a session. */
function executionOf({ name, timeoutMs }: Definition, args: Json): Json {
  const callId = crypto.randomUUID();
  const refuse = (method: string) => () => {
    throw new Unsupported(`exec.${method}`, "a tool cannot reach the agent, so return the result instead");
  };
  return {
    callId,
    rootCallId: callId,
    name,
    arguments: args,
    signal: timeoutMs ? AbortSignal.timeout(timeoutMs) : new AbortController().signal,
    deferContext: refuse("deferContext"),
    concludeTurn: refuse("concludeTurn"),
  };
}

function toTool(definition: Definition, plugin: Plugin, harness: Harness): Tool {
  const { name, output } = definition;
  return {
    name,
    describe: () => describe(definition, plugin, harness),
    call: (args) => definition.execute(args, executionOf(definition, args)),
    render: output?.render?.bind(output),
  };
}

export const adapt: Adapter = async (module, { describing }) => {
  const plugin = toPlugin("apply" in module ? module : module.default);
  const harness = new Harness();
  await harness.run(plugin, await configOf(plugin, describing));
  if (describing && harness.definitions.size === 0) {
    const absent = harness.absent();
    const hint = absent.length > 0 ? `, and without the service \`${absent.join("`, `")}\`` : "";
    throw new Error(`the plugin registers no tool with its default config and no files${hint}`);
  }
  return [...harness.definitions].map((definition) => toTool(definition, plugin, harness));
};
