// What a server gets when it asks for a module that the builder could not see it name.

import { readFileSync } from "../node/fs/files.ts";
import { existsSync, statSync } from "../node/fs/tree.ts";
import { fileURLToPath } from "../node/fs/urls.ts";
import { dirname, join, resolve } from "../node/path.ts";
import { isBelow } from "../workspace.ts";
import { type Copy, type Host, PACKAGES, type Server } from "./settings.ts";

const ENDINGS = ["", ".js", ".json", ".cjs", ".mjs", "/index.js"];

const pathOf = (name: unknown): string =>
  String(name).startsWith("file:") ? fileURLToPath(String(name)) : String(name);

function notFound(name: string, why = ""): Error {
  return Object.assign(new Error(`Cannot find module '${name}'${why}`), { code: "MODULE_NOT_FOUND" });
}

/** The places where Node would look for `name`, from a module in `folder`. */
function candidates(name: string, folder: string): string[] {
  if (/^\.{0,2}\//.test(name)) return [resolve(folder, name)];
  const found = [];
  for (let above = folder; isBelow(PACKAGES, above); above = dirname(above))
    found.push(join(above, "node_modules", name));
  return found;
}

/** Makes a copy of the server's modules, with the `require` and `import` that they need. */
export function makeCopy({ makeCopy, builtins, settings }: Server): Copy {
  const isBuiltin = (name: string) => Object.hasOwn(builtins, name.replace(/^node:/, ""));

  function locate(name: string, folder: string): string {
    if (isBuiltin(name)) return name;
    const paths = candidates(name, folder).flatMap((path) => ENDINGS.map((ending) => path + ending));
    const found = paths.find((path) => statSync(path, { throwIfNoEntry: false })?.isFile());
    if (found) return found;
    const manifest = paths.map((path) => `${path}/package.json`).find(existsSync);
    if (!manifest) throw notFound(name);
    return join(dirname(manifest), Object(host.require(manifest)).main ?? "index.js");
  }

  function bundled(path: string): Copy["computed"][string] {
    if (Object.hasOwn(copy.computed, path)) return copy.computed[path];
    throw notFound(path, ": no code is loaded during a call, and the build did not see this imported");
  }

  function createRequire(from: unknown) {
    const folder = dirname(`${pathOf(from)}.`);
    const require = (name: string): unknown => {
      const path = locate(name, folder);
      if (isBuiltin(path)) return host.builtin(path.replace(/^node:/, ""));
      if (path.endsWith(".json")) return JSON.parse(String(readFileSync(path, "utf8")).replace(/^\ufeff/, ""));
      const exports = copy.loaders.byPath.get(bundled(path).loader)?.();
      if (exports === undefined) throw Object.assign(new Error(`${path} is an ES module`), { code: "ERR_REQUIRE_ESM" });
      return exports;
    };
    return Object.assign(require, { resolve: (name: string) => locate(name, folder), cache: {}, extensions: {} });
  }

  const host: Host = {
    builtin(name) {
      const module = builtins[name]();
      return name === "module" ? Object.assign(Object(module), { createRequire }) : module;
    },
    require: createRequire(settings.entry),
    async import(name) {
      const path = locate(pathOf(name), dirname(settings.entry));
      if (!isBuiltin(path) && !path.endsWith(".json")) return bundled(path).import();
      const exports = host.require(path);
      return { ...Object(exports), default: exports };
    },
  };
  const copy = makeCopy(host);
  return copy;
}
