// Stands in for `@deepseek-ai/dsh-fs`.

import { HarnessError } from "./dsh-llm.ts";

export class FsError extends HarnessError {}

// These two only mark a string for the type checker.
export const FsTargetKey = (key: string): string => key;
export const FsVersion = (version: string): string => version;
