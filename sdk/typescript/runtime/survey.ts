// Runs at build time, in Node: finds a source's format and tools, and how much of its start-up is
// the same for every call.

import { getEnvironment } from "wasi:cli/environment@0.2.12";
import { toLoadError } from "./failure.ts";
import { adapt as cmnd } from "./formats/cmnd.ts";
import { adapt as conciv } from "./formats/conciv.ts";
import { adapt as deepseek } from "./formats/deepseek.ts";
import { adapt as plain } from "./formats/plain.ts";
import { formatOf } from "./formats/recognise.ts";
import { observe } from "./freshness.ts";
import { installGlobals } from "./globals.ts";
import { Buffer } from "./node/buffer.ts";
import process from "./node/process.ts";
import type { Description, Json, Tool } from "./tool.ts";

const ADAPTERS = { cmnd, conciv, deepseek, plain };

export interface Survey {
  format: keyof typeof ADAPTERS;
  tools: (Description & { name: string; renders: boolean })[];
  /** What loading the module touched, and then what listing its tools did. */
  touched: { module: string[]; tools: string[] };
  /** The environment variables that were asked for, by dependencies too. */
  variables: string[];
  error?: { place?: string; message: string };
}

export async function survey(load: () => Promise<Json>, handler: string | null): Promise<Survey> {
  installGlobals();
  globalThis.Buffer = Buffer;
  const found: Survey = { format: "plain", tools: [], touched: { module: [], tools: [] }, variables: [] };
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
  found.touched.module = await observe(async () => {
    module = await load();
  }, fail);
  if (found.error) return found;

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

/** The index of the first dependency that cannot be loaded ahead of a call, or -1. */
export async function firstStale(dependencies: (() => Promise<unknown>)[]): Promise<number> {
  installGlobals();
  globalThis.Buffer = Buffer;
  for (const [index, load] of dependencies.entries()) {
    let failed = false;
    const touched = await observe(load, () => {
      failed = true;
    });
    if (failed || touched.length > 0) return index;
  }
  return -1;
}
