// Stands in for `@deepseek-ai/dsh-fs`.

import type { Context } from "./context.ts";
import { Service } from "./cordis.ts";
import { HarnessError } from "./dsh-llm.ts";

export class FsError extends HarnessError {}

/** The base of a plugin that provides `ctx.fs` itself. */
export class FileSystem extends Service {
  constructor(ctx: Context) {
    super(ctx, "fs");
  }
}

// These two only mark a string for the type checker.
export const FsTargetKey = (key: string): string => key;
export const FsVersion = (version: string): string => version;
