// Tells a source's format from what its module exports.

import { holderOf, type Json } from "../tool.ts";
import { extensionsOf } from "./conciv.ts";

export type Format = "cmnd" | "conciv" | "deepseek" | "plain" | "suite";

/** Every function inherits an `apply`, so only an own one counts. */
function isPlugin(value: unknown): boolean {
  return Object.hasOwn(Object(value), "apply") || "inject" in Object(value);
}

export function formatOf(module: Json): Format {
  if ("suite" in holderOf(module, "suite") && !("handler" in holderOf(module, "handler"))) return "suite";
  if (extensionsOf(module).length > 0) return "conciv";
  if (Array.isArray(module.default) || Array.isArray(holderOf(module, "tools").tools)) return "cmnd";
  return (isPlugin(module) || isPlugin(module.default)) && !("handler" in module) ? "deepseek" : "plain";
}
