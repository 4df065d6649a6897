// conciv: an extension with tools, or a folder of extensions.

import { config } from "../host.ts";
import { parse, toJsonSchema } from "../schema.ts";
import type { Adapter, Description, Json, Tool } from "../tool.ts";
import { boot } from "./conciv/boot.ts";
import { type Booted, Extension, type ToolBuilder } from "./conciv/extension.ts";
import { describeExtension } from "./conciv/manifest.ts";

/** The builder gives a folder of extensions as an array of their default exports. */
export function extensionsOf(module: Json): Extension[] {
  return [module.default].flat().filter((value) => value instanceof Extension);
}

const toolsOf = ({ definition }: Extension) => (definition.tools ?? []) as ToolBuilder[];

/** `neighbours` have no tool that is built, so their notes go with those of the other extensions. */
async function describe(extension: Extension, tool: ToolBuilder, neighbours: Extension[]): Promise<Description> {
  const { name, definition, hasComponent } = tool;
  const { description, promptSnippet, promptGuidelines } = definition;
  const { manifest, notes } = await describeExtension(extension);
  for (const other of neighbours) notes.push(`${other.name} is left out, since it has no tool with .server().`);
  return {
    description: [description, promptSnippet, promptGuidelines].flat().filter(Boolean).join("\n"),
    inputSchema: toJsonSchema(definition.inputSchema, "input", `${name}: inputSchema`),
    manifest: {
      ...manifest,
      title: definition.streamTitle,
      dangerous: definition.approval === "ask" || undefined,
      category: Object(definition.meta).category,
      needs: definition.needs ?? manifest.needs,
      outputSchema: toJsonSchema(definition.outputSchema, "output", `${name}: outputSchema`),
    },
    notes,
    hasComponent,
  };
}

/** The parts that `imageResult` gives become content blocks. Any other value is read as it is. */
function render(_input: Json, value: unknown): unknown {
  const isImageResult = Array.isArray(value) && value[0]?.type === "image" && value[0].source?.type === "data";
  if (!isImageResult) return typeof value === "string" ? value : JSON.stringify(value);
  return value.map(({ type, source, content }) =>
    type === "image" ? { type, mimeType: source.mimeType, data: source.value } : content,
  );
}

async function bootWithConfig(extension: Extension): Promise<Booted> {
  if (!extension.boot) return undefined;
  return boot(extension, await parse(extension.definition.configSchema, config(), "invalid_config"));
}

const kept = new Map<Extension, Booted>();

function toTool(extension: Extension, tool: ToolBuilder, neighbours: Extension[]): Tool {
  const { name, definition, handler } = tool;
  if (!handler) throw new Error(`${name}: the tool has no .server() handler; add one`);
  return {
    name,
    describe: () => describe(extension, tool, neighbours),
    render,
    async call(input) {
      const parsed = await parse(definition.inputSchema, input, "invalid_input");
      const booted = kept.get(extension) ?? (await bootWithConfig(extension));
      // An instance that is kept alive keeps its context. It ends without warning, so `dispose` cannot wait for that.
      if (!booted?.dispose) kept.set(extension, booted);
      try {
        return await handler(parsed, booted?.context ?? {}, { sessionId: "", model: null });
      } finally {
        await booted?.dispose?.();
      }
    },
  };
}

export const adapt: Adapter = (module) => {
  const extensions = extensionsOf(module);
  const serverTools = (extension: Extension) => toolsOf(extension).filter((tool) => !tool.runsInPage);
  const neighbours = extensions.filter((extension) => serverTools(extension).length === 0);
  if (neighbours.length === extensions.length) {
    throw new Error("it has no tool with .server(), and there is no page here for the rest; add one");
  }
  return extensions.flatMap((extension) => serverTools(extension).map((tool) => toTool(extension, tool, neighbours)));
};
