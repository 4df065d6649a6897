// The component's exports, and the work that is done once, before the snapshot.

import { facts } from "./facts.ts";
import { Failure, toFailure, toLoadError } from "./failure.ts";
import { observe } from "./freshness.ts";
import { installGlobals } from "./globals.ts";
import { hasRejections, takeRejections, watchRejections } from "./rejections.ts";
import { installStacks } from "./stack.ts";
import { refuseAbsentLocales } from "./text/absent.ts";
import { type Adapter, andThen, type Json, type Tool } from "./tool.ts";
import { crashed } from "./uncaught.ts";
import { installUnicodeProperties } from "./web/regexp.ts";
import { timers } from "./web/timers.ts";

export interface Source {
  adapt: Adapter;
  handler: string | null;
  load(): Promise<Json>;
  /** Each installs a part of the runtime that only some tools need. */
  parts: (() => Promise<unknown>)[];
  dependencies: (() => Promise<unknown>)[];
  /** The last stage that is the same for every call. */
  snapshot: "dependencies" | "module" | "tools";
}

// The builder finds these bytes in the snapshot, and overwrites the last two with a tool's index.
// They are computed, so that they occur nowhere else.
const selector = Uint8Array.from({ length: 34 }, (_, at) => (at < 32 ? ((at * 89 + 47) % 127) + 129 : 1));
const selected = () => facts.tools[(selector[32] - 1) * 255 + selector[33] - 1];

function toJson(value: unknown): string {
  const text = JSON.stringify(value) ?? "null";
  if (!text.includes("\\ud")) return text;
  // Cutting a string can leave half of a surrogate pair, which is no Unicode text.
  return text.replace(/\\(?:\\|(ud[89a-f]..))/g, (sequence, half) => (half ? "\ufffd" : sequence));
}

const toBlocks = (content: unknown): string =>
  toJson([content].flat().map((block) => (typeof block === "string" ? { type: "text", text: block } : block)));

/** Long enough for a promise that nobody awaits to pass on a failure that has already happened. */
const LAST_TURNS = 8;

/** Holds back a result while a promise is rejected with no handler. */
async function afterRejections(pending: string | Promise<string>): Promise<string> {
  const result = await pending;
  for (let turn = 0; turn < LAST_TURNS; turn++) await undefined;
  // A handler may still come until all promise jobs have run. A timer reports what is left then.
  if (hasRejections()) await new Promise((resolve) => timers.setImmediate(resolve));
  return result;
}

/** The bindings turn a thrown `payload` into the error case, and trap on anything else. */
function settle(work: () => string | Promise<string>, explain: (error: unknown) => unknown) {
  const fail = (error: unknown): never => {
    throw { payload: explain(error) };
  };
  try {
    const result = work();
    if (typeof result === "string" && !hasRejections()) return result;
    return Promise.race([crashed, afterRejections(result)]).catch(fail);
  } catch (error) {
    return fail(error);
  }
}

export async function start(source: Source) {
  installGlobals();
  installStacks();
  watchRejections(facts.rejectionsAddress);
  refuseAbsentLocales();
  if (facts.properties) installUnicodeProperties(facts.properties);
  for (const install of source.parts) await install();

  const adapt = (module: Json) => source.adapt(module, { handler: source.handler, describing: false });
  let module: Json | undefined;
  let tools: Tool[] | undefined;
  const prepare = async () => {
    for (const load of source.dependencies) await load();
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

  const pick = (all: Tool[]): Tool => {
    const { name } = selected();
    for (let at = 0; at < all.length; at++) if (all[at].name === name) return all[at];
    throw new Failure("unavailable", `With this config and environment, the source defines no tool ${name}.`);
  };
  const withTool = (use: (tool: Tool) => string | Promise<string>) =>
    tools ? use(pick(tools)) : andThen(andThen(module ?? source.load(), adapt), (all) => use(pick(all)));

  return {
    tool: {
      description: () => selected().description,
      inputSchema: () => selected().inputSchema,
      handler: (input: string) =>
        settle(() => withTool((tool) => andThen(tool.call(JSON.parse(input)), toJson)), toFailure),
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
