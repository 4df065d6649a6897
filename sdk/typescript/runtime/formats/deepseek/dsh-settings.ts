// Stands in for `@deepseek-ai/dsh-settings`.

import type { Json } from "../../tool.ts";
import type { Context } from "./context.ts";
import type { Resolver, Settings } from "./settings.ts";

interface Hooks {
  validate?(value: Json): void;
  setSource(source: () => Json): void;
  onChange(): void;
}

export function settingsNamespace(name: string): string {
  if (!/^[a-z][a-z0-9-]*$/.test(name)) {
    throw new TypeError(`settings namespace "${name}" must be lower-case letters, digits and -`);
  }
  return name;
}

export function installSettingsSection(ctx: Context, name: string, schema: Resolver, base: Json, hooks: Hooks): void {
  ctx.inject(["settings"], () => {
    const section = (ctx.get("settings") as Settings).register(name, schema, { base, validate: hooks.validate });
    hooks.setSource(section.get);
    hooks.onChange();
  });
}
