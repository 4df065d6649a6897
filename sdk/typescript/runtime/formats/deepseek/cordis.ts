// Stands in for `@deepseek-ai/cordis`.

import type { Context } from "./context.ts";

/** A plugin that other plugins of the same source reach as `ctx[name]`. */
export class Service {
  readonly ctx: Context;
  readonly name: string;

  constructor(ctx: Context, name: string) {
    this.ctx = ctx;
    this.name = name;
    ctx.provide(name, this);
  }
}
