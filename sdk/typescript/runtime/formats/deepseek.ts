// The DeepSeek harness: a plugin that registers tools. This module also stands in for its packages.

import { Failure, Unsupported } from "../failure.ts";
import { config } from "../host.ts";
import { parse } from "../schema.ts";
import { type Adapter, holderOf, type Json, type Tool } from "../tool.ts";
import { configJsonSchema, parametersJsonSchema, valueJsonSchema } from "./deepseek-schemas.ts";

interface Definition extends Json {
  name: string;
  parameters?: Json;
  output?: { schema?: Json; render?: (args: Json, value: unknown) => unknown };
  execute(args: Json, exec: Json): unknown;
  timeoutMs?: number;
}

const ONLY_TOOLS = "a plugin can only register tools here";

export class HarnessError extends Failure {
  constructor(message: string, code = "failed") {
    super(code, message);
  }
}

export class ToolArgsError extends HarnessError {
  constructor(violations: string | string[]) {
    super(`invalid arguments: ${[violations].flat().join("; ")}`, "INVALID_ARGS");
  }
}

/** Where each tool was defined, for errors that are found later. */
const origins = new WeakMap<Definition, Error>();

export function defineTool(definition: Definition): Definition {
  for (const hook of ["projectContent", "finalizeContent"]) {
    if (definition[hook]) throw new Unsupported(`${definition.name}: ${hook}`, "shape the content in output.render");
  }
  origins.set(definition, new Error());
  return definition;
}

/** `members`, where asking for anything else names the missing feature. */
function only<T extends object>(label: string, members: T): T {
  return new Proxy(members, {
    get(target, key) {
      if (key in target || typeof key === "symbol" || key === "then") return Reflect.get(target, key);
      throw new Unsupported(`${label}.${key}`, ONLY_TOOLS);
    },
  });
}

function contextFor(definitions: Set<Definition>): object {
  const register = (definition: Definition) => {
    definitions.add(definition);
    return () => definitions.delete(definition);
  };
  const logger = { debug: console.debug, info: console.info, warn: console.warn, error: console.error };
  return only("ctx", {
    tools: only("ctx.tools", { register }),
    logger: Object.assign(() => logger, logger),
    // The instance ends with the call, so nothing is left to dispose of.
    effect: (setUp: () => unknown) => setUp(),
    on(event: string) {
      if (event !== "dispose") throw new Unsupported(`ctx.on("${event}")`, ONLY_TOOLS);
    },
  });
}

function describe(definition: Definition, Config: unknown) {
  const { name, description, guidance, output, timeoutMs } = definition;
  try {
    return {
      description: [description, guidance].filter((part) => typeof part === "string").join("\n"),
      inputSchema: parametersJsonSchema(definition.parameters ?? {}, "parameters"),
      manifest: {
        outputSchema: output?.schema && valueJsonSchema(output.schema, "output.schema"),
        configSchema: Config && configJsonSchema(Config),
        timeoutSeconds: timeoutMs && Math.ceil(timeoutMs / 1000),
        needs: definition.needs,
      },
      notes: ["presentCall", "presentResult"]
        .filter((presenter) => definition[presenter])
        .map((presenter) => `${name}: ${presenter} is left out, since only the harness's own clients show it.`),
    };
  } catch (error) {
    throw Object.assign(origins.get(definition) ?? new Error(), { message: `${name}: ${(error as Error).message}` });
  }
}

function toTool(definition: Definition, Config: unknown): Tool {
  const { name, output, timeoutMs } = definition;
  return {
    name,
    describe: () => describe(definition, Config),
    call: (args) =>
      definition.execute(args, {
        callId: crypto.randomUUID(),
        name,
        arguments: args,
        signal: timeoutMs ? AbortSignal.timeout(timeoutMs) : new AbortController().signal,
      }),
    render: output?.render?.bind(output),
  };
}

/** There is no config at build time, so a required value may be missing. */
async function settingsOf(Config: unknown, describing: boolean): Promise<unknown> {
  try {
    return await parse(Config, config(), "invalid_config");
  } catch (error) {
    if (!describing) throw error;
    const properties: Record<string, Json> = Object(configJsonSchema(Config)).properties ?? {};
    const samples: Json = { string: "", number: 0, integer: 0, boolean: false, array: [], object: {} };
    return Object.fromEntries(
      Object.entries(properties).map(([key, schema]) => [key, schema.default ?? samples[String(schema.type)]]),
    );
  }
}

export const adapt: Adapter = async (module, { describing }) => {
  const plugin = holderOf(module, "apply");
  const { apply, Config, inject = [] } = plugin;
  if (typeof apply !== "function" || !Object.hasOwn(plugin, "apply")) {
    throw new Unsupported("a plugin that is a class or a bare function", "export `apply(ctx, config)`");
  }
  const services: string[] = Array.isArray(inject) ? inject : (Object(inject).required ?? Object.keys(Object(inject)));
  const service = services.find((name) => name !== "tools" && name !== "logger");
  if (service) throw new Unsupported(`the injected service \`${service}\``, ONLY_TOOLS);

  const definitions = new Set<Definition>();
  const settings = Config || apply.length > 1 ? await settingsOf(Config, describing) : {};
  await apply.call(plugin, contextFor(definitions), settings);
  return [...definitions].map((definition) => toTool(definition, Config));
};
