// Runs at build time: finds a source's format and tools, and how much of its start-up is
// the same for every call.

import { getEnvironment } from "wasi:cli/environment@0.2.12";
import { toLoadError } from "./failure.ts";
import { adapt as cmnd } from "./formats/cmnd.ts";
import { adapt as conciv } from "./formats/conciv.ts";
import { adapt as deepseek } from "./formats/deepseek.ts";
import { adapt as plain } from "./formats/plain.ts";
import { formatOf } from "./formats/recognise.ts";
import { adapt as suite } from "./formats/suite.ts";
import { observe } from "./freshness.ts";
import { type Loaded, type Loaders, watchLoading } from "./loading.ts";
import process from "./node/process.ts";
import { type Parts, prepareEngine } from "./prepare.ts";
import type { Description, Json, Tool } from "./tool.ts";

const ADAPTERS = { cmnd, conciv, deepseek, plain, suite };

export interface Survey {
  format: keyof typeof ADAPTERS;
  tools: (Description & { name: string; renders: boolean })[];
  /** What loading the module touched, and then what listing its tools did. */
  touched: { module: string[]; tools: string[] };
  /** The environment variables that were asked for, by dependencies too. */
  variables: string[];
  modules: Loaded[];
  error?: { place?: string; message: string };
}

interface Source {
  handler: string | null;
  load(): Promise<Json>;
  loaders: Loaders;
  parts: Parts;
}

export async function survey({ handler, load, loaders, parts }: Source): Promise<Survey> {
  await prepareEngine(parts);
  const found: Survey = { format: "plain", tools: [], touched: { module: [], tools: [] }, variables: [], modules: [] };
  // Loads the placeholders of a second try, so that a dependency's listing has them too.
  if (getEnvironment().length > 0) Object.keys(process.env);
  process.env = new Proxy(process.env, {
    get(env, name) {
      found.variables.push(String(name));
      return Reflect.get(env, name);
    },
  });
  const fail = (error: unknown) => {
    found.error = toLoadError(error);
  };

  let module: Json = {};
  const loaded = watchLoading(loaders);
  found.touched.module = await observe(async () => {
    module = await load();
  }, fail);
  if (found.error) return found;
  found.modules = loaded();

  let tools: Tool[] = [];
  if (!handler) found.format = formatOf(module);
  found.touched.tools = await observe(async () => {
    tools = await ADAPTERS[found.format](module, { handler, describing: true });
  }, fail);
  try {
    for (const tool of tools) found.tools.push({ ...(await tool.describe()), name: tool.name, renders: !!tool.render });
  } catch (error) {
    fail(error);
  }
  return found;
}
