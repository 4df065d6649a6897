// `ctx.credentials`. A value is the placeholder of a granted secret, or a variable that the operator set.

import { env } from "../../node/process.ts";
import { only } from "../only.ts";

const SOURCE = "env";

async function resolve(name: string): Promise<{ value: string; source: string } | undefined> {
  const value = env[name];
  return value ? { value, source: SOURCE } : undefined;
}

async function describe(name: string): Promise<{ configured: boolean; source?: string; writable: boolean }> {
  return env[name] ? { configured: true, source: SOURCE, writable: false } : { configured: false, writable: false };
}

export function createCredentials(): object {
  return only("ctx.credentials", { resolve, describe }, "a person keeps keys with `toolcell secret set`");
}
