// A plugin is an object with `apply`, a function or a class. This is the one shape for all three.

import type { Json } from "../../tool.ts";

export interface Plugin {
  name?: string;
  Config?: unknown;
  /** The services without which it does not start. */
  requires: string[];
  takesConfig: boolean;
  start(ctx: object, config: unknown): unknown;
}

type Start = Plugin["start"];

/** `inject` is a list, `{ required, optional }`, or an object with a key for each service. */
export function requiredServices(inject: unknown = []): string[] {
  if (Array.isArray(inject)) return inject;
  const table = inject as Json;
  if (Array.isArray(table.required) || Array.isArray(table.optional)) return (table.required ?? []) as string[];
  return Object.keys(table).filter((name) => Object(table[name]).required !== false);
}

const textOf = (main: Start): string => Function.prototype.toString.call(main);
const isClass = (main: Start): boolean => /^class\b/.test(textOf(main));

/** `length` does not count a parameter with a default, as in `apply(ctx, config = {})`. */
function takesConfig(main: Start): boolean {
  const [parameters] = textOf(main).split(")", 1);
  return main.length > 1 || isClass(main) || parameters.includes(",") || parameters.includes("...");
}

export function toPlugin(value: unknown): Plugin {
  const { name, Config, inject, apply } = Object(value);
  const main: Start | undefined = typeof value === "function" && !Object.hasOwn(value, "apply") ? value : apply;
  if (typeof main !== "function") throw new Error("it is no plugin; export `apply(ctx, config)`");
  const start: Start = isClass(main) ? (ctx, config) => Reflect.construct(main, [ctx, config]) : main.bind(value);
  return { name, Config, requires: requiredServices(inject), takesConfig: takesConfig(main), start };
}
