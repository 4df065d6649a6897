// Runs an extension's `.server()`.

import { Unsupported } from "../../failure.ts";
import { homedir } from "../../node/os.ts";
import { cwd } from "../../node/process.ts";
import type { Json } from "../../tool.ts";
import { only } from "../only.ts";
import type { Booted, Extension } from "./extension.ts";

const NO_CONCIV = "a tool runs without conciv's page and sessions";

/** Parts of the server's API that need a running conciv. */
export const ABSENT = ["sessions", "harness", "page", "tools"];

/** Takes routes, and serves none. The build names them as left out. */
const app: object = new Proxy({}, { get: (_, key) => (key === "then" ? undefined : () => app) });

function serverApi(config: unknown): Json {
  return {
    ...Object.fromEntries(ABSENT.map((name) => [name, only(`the server's ${name}`, {}, NO_CONCIV)])),
    config,
    cwd: cwd(),
    app,
    basePath: "",
    get stateDir() {
      return homedir();
    },
    nativeUrl: () => undefined,
    symbolicate() {
      throw new Unsupported("symbolicate", NO_CONCIV);
    },
  };
}

/** Each part of the server's API that the extension takes is added to `taken`. */
export async function boot(extension: Extension, config: unknown, taken = new Set<string>()): Promise<Booted> {
  const server = new Proxy(serverApi(config), {
    get(api, key) {
      taken.add(String(key));
      return Reflect.get(api, key);
    },
  });
  return extension.boot?.(server);
}
