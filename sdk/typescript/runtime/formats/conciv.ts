// conciv: an extension with tools. This module also stands in for `@conciv/extension`.

import { Failure, Unsupported } from "../failure.ts";
import { config } from "../host.ts";
import { cwd } from "../node/process.ts";
import { parse, toJsonSchema } from "../schema.ts";
import type { Adapter, Json, Tool } from "../tool.ts";

type Handler = (input: unknown, context: unknown, request: Json) => unknown;
type Boot = (server: Json) => Booted | Promise<Booted>;
type Booted = { context?: unknown; dispose?: () => unknown } | undefined;

const NO_PAGE = "there is no page here, so keep to tools with .server() and .render()";
const EXTENSION_FIELDS = ["name", "configSchema", "tools", "systemPrompt"];

class ToolBuilder {
  readonly definition: Json;
  handler?: Handler;
  hasComponent = false;

  constructor(definition: Json) {
    this.definition = definition;
  }

  get name(): string {
    return this.definition.name as string;
  }

  server(handler: Handler): this {
    this.handler = handler;
    return this;
  }

  render(): this {
    this.hasComponent = true;
    return this;
  }

  client(): never {
    throw new Unsupported(`${this.name}: .client()`, NO_PAGE);
  }
}

export class Extension {
  readonly definition: Json;
  boot?: Boot;

  constructor(definition: Json) {
    const field = Object.keys(definition).find((key) => !EXTENSION_FIELDS.includes(key));
    if (field) throw new Unsupported(`an extension's \`${field}\``, NO_PAGE);
    this.definition = definition;
  }

  server(boot: Boot): this {
    this.boot = boot;
    return this;
  }

  client(): never {
    throw new Unsupported("an extension's .client()", NO_PAGE);
  }
}

export const defineTool = (definition: Json) => new ToolBuilder(definition);
export const defineExtension = (definition: Json) => new Extension(definition);
export const toolError = (code: string, details?: { message?: string }) => new Failure(code, details?.message ?? code);

const app = new Proxy(
  {},
  {
    get() {
      throw new Unsupported("the extension's `app`", "a tool cannot serve HTTP routes, so remove them");
    },
  },
);

/** An extension boots once for each call, since no instance serves two. */
async function boot(extension: Extension, settings: unknown): Promise<Booted> {
  const booted = await extension.boot?.({ config: settings, cwd: cwd(), app });
  const hook = Object.keys(booted ?? {}).find((key) => key !== "context" && key !== "dispose");
  if (hook) throw new Unsupported(`\`${hook}\` from an extension's .server()`, "return only `context` and `dispose`");
  return booted;
}

/** Finds unsupported features. Other errors may only mean that there is no config or grant yet. */
async function rehearse(extension: Extension): Promise<void> {
  try {
    const defaults = (async () => parse(extension.definition.configSchema, {}, "invalid_config"))();
    await boot(extension, await defaults.catch(() => ({})));
  } catch (error) {
    if (error instanceof Unsupported) throw error;
  }
}

function toTool(extension: Extension, { name, definition, handler, hasComponent }: ToolBuilder): Tool {
  if (!handler) throw new Error(`${name}: the tool has no .server() handler; add one`);
  const { configSchema, systemPrompt } = extension.definition;
  const { description, promptSnippet, promptGuidelines, inputSchema } = definition;
  return {
    name,
    async describe() {
      await rehearse(extension);
      return {
        description: [description, promptSnippet, promptGuidelines].flat().filter(Boolean).join("\n"),
        inputSchema: toJsonSchema(inputSchema, "input", `${name}: inputSchema`),
        manifest: {
          title: definition.streamTitle,
          dangerous: definition.approval === "ask" || undefined,
          category: Object(definition.meta).category,
          needs: definition.needs,
          outputSchema: toJsonSchema(definition.outputSchema, "output", `${name}: outputSchema`),
          configSchema: toJsonSchema(configSchema, "input", "configSchema"),
        },
        notes: systemPrompt ? ["The extension's systemPrompt is left out: the model reads only descriptions."] : [],
        hasComponent,
      };
    },
    async call(input) {
      const parsed = await parse(inputSchema, input, "invalid_input");
      const booted = extension.boot && (await boot(extension, await parse(configSchema, config(), "invalid_config")));
      try {
        return await handler(parsed, booted?.context ?? {}, { sessionId: "", model: null });
      } finally {
        await booted?.dispose?.();
      }
    },
  };
}

export const adapt: Adapter = (module) => {
  const extension = module.default as Extension;
  return ((extension.definition.tools ?? []) as ToolBuilder[]).map((builder) => toTool(extension, builder));
};
