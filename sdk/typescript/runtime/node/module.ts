// node:module. The builder bundles what `const require = createRequire(import.meta.url)` is asked for
// by name, so this `require` is left with the rest, of which it can give Node's modules.

import { builtinModules } from "unenv/node/module";

/** No `child_process`, which would make every user of this module import the host's interface. */
const MODULES: Record<string, () => unknown> = {
  assert: () => require("node:assert"),
  buffer: () => require("node:buffer"),
  crypto: () => require("node:crypto"),
  events: () => require("node:events"),
  fs: () => require("node:fs"),
  "fs/promises": () => require("node:fs/promises"),
  http: () => require("node:http"),
  https: () => require("node:https"),
  os: () => require("node:os"),
  path: () => require("node:path"),
  process: () => require("node:process"),
  querystring: () => require("node:querystring"),
  readline: () => require("node:readline"),
  stream: () => require("node:stream"),
  string_decoder: () => require("node:string_decoder"),
  tty: () => require("node:tty"),
  url: () => require("node:url"),
  util: () => require("node:util"),
  zlib: () => require("node:zlib"),
};

function resolve(name: string): string {
  if (Object.hasOwn(MODULES, name.replace(/^node:/, ""))) return name;
  const message = `Cannot find module '${name}': no code is loaded during a call, so import it by name`;
  throw Object.assign(new Error(message), { code: "MODULE_NOT_FOUND" });
}

export function createRequire(): (name: string) => unknown {
  const load = (name: string) => MODULES[resolve(name).replace(/^node:/, "")]();
  return Object.assign(load, { resolve });
}

export { builtinModules };

export const isBuiltin = (name: string): boolean => builtinModules.includes(name.replace(/^node:/, ""));

export default { builtinModules, createRequire, isBuiltin };
