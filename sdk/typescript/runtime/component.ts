// The component's exports, and the work that is done once, before the snapshot.

import { facts } from "./facts.ts";
import { Failure, toFailure, toLoadError } from "./failure.ts";
import { observe } from "./freshness.ts";
import { type Loaders, loadAhead } from "./loading.ts";
import { type Parts, prepareEngine } from "./prepare.ts";
import { takeRejections } from "./rejections.ts";
import { settle, toJson } from "./settle.ts";
import { type Adapter, andThen, type Json, type Tool } from "./tool.ts";

export interface Source {
  adapt: Adapter;
  handler: string | null;
  load(): Promise<Json>;
  loaders: Loaders;
  parts: Parts;
  /** The paths of the modules to load into the snapshot. */
  dependencies: string[];
  /** The last stage that is the same for every call. */
  snapshot: "dependencies" | "module" | "tools";
}

// The builder finds these bytes in the snapshot, and overwrites the last two with a tool's index.
// They are computed, so that they occur nowhere else.
const selector = Uint8Array.from({ length: 34 }, (_, at) => (at < 32 ? ((at * 89 + 47) % 127) + 129 : 1));
const selected = () => (facts.tools ?? [])[(selector[32] - 1) * 255 + selector[33] - 1];

const toBlocks = (content: unknown): string =>
  toJson([content].flat().map((block) => (typeof block === "string" ? { type: "text", text: block } : block)));

export async function start(source: Source) {
  await prepareEngine(source.parts);

  const adapt = (module: Json) => source.adapt(module, { handler: source.handler, describing: false });
  let module: Json | undefined;
  let tools: Tool[] | undefined;
  const prepare = async () => {
    loadAhead(source.loaders, source.dependencies);
    if (source.snapshot !== "dependencies") module = await source.load();
    if (module && source.snapshot === "tools") tools = await adapt(module);
  };
  // The builder reads these two messages.
  const failLoad = (error: unknown) => {
    throw new Error(`toolcell-error ${JSON.stringify(toLoadError(error))}`);
  };
  const touched = await observe(prepare, failLoad);
  if (touched.length > 0) throw new Error("toolcell-stale");
  for (const promise of takeRejections()) await promise.catch(failLoad);

  const pick = (all: Tool[], name: string): Tool => {
    for (let at = 0; at < all.length; at++) if (all[at].name === name) return all[at];
    throw new Failure("unavailable", `With this config and environment, the source defines no tool ${name}.`);
  };
  const withTool = (use: (tool: Tool) => string | Promise<string>, name = selected().name) =>
    andThen(tools ?? andThen(module ?? source.load(), adapt), (all) => {
      // An instance that is kept alive serves its next call with the same tools.
      tools = all;
      return use(pick(all, name));
    });

  /** A tool in a file of its own is rendered by `render`. */
  async function resultOf(tool: Tool, input: string): Promise<string> {
    const value = toJson(await tool.call(JSON.parse(input)));
    if (!tool.render || !facts.suite) return `{"value":${value}}`;
    return `{"value":${value},"content":${toBlocks(await tool.render(JSON.parse(input), JSON.parse(value)))}}`;
  }

  return {
    tool: {
      description: () => selected().description,
      inputSchema: () => selected().inputSchema,
      handler: (input: string) =>
        settle(() => withTool((tool) => andThen(tool.call(JSON.parse(input)), toJson)), toFailure),
    },
    suite: {
      describe: () => facts.suite ?? "{}",
      call: (name: string, input: string) => settle(() => withTool((tool) => resultOf(tool, input), name), toFailure),
    },
    manifest: { manifest: () => selected().manifest },
    render: {
      render: (input: string, value: string) =>
        settle(
          () => withTool((tool) => andThen(tool.render?.(JSON.parse(input), JSON.parse(value)), toBlocks)),
          (error) => toFailure(error).message,
        ),
    },
  };
}
