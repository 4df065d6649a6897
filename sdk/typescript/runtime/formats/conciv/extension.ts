// Stands in for `@conciv/extension`.

import { Failure, Unsupported } from "../../failure.ts";
import type { Json } from "../../tool.ts";

export type Handler = (input: unknown, context: unknown, request: Json) => unknown;
export type Booted = { context?: unknown; dispose?: () => unknown } | undefined;
type Boot = (server: Json) => Booted | Promise<Booted>;

export class ToolBuilder {
  readonly definition: Json;
  handler?: Handler;
  runsInPage = false;
  hasComponent = false;

  constructor(definition: Json) {
    this.definition = definition;
  }

  get name(): string {
    return this.definition.name as string;
  }

  server(handler: Handler): this {
    this.handler = handler;
    return this;
  }

  render(): this {
    this.hasComponent = true;
    return this;
  }

  client(): this {
    this.runsInPage = true;
    return this;
  }
}

export class Extension {
  readonly definition: Json;
  boot?: Boot;
  hasClient = false;

  constructor(definition: Json) {
    this.definition = definition;
  }

  get name(): string {
    return this.definition.name as string;
  }

  server(boot: Boot): this {
    this.boot = boot;
    return this;
  }

  client(): this {
    this.hasClient = true;
    return this;
  }
}

class ToolError extends Failure {
  readonly isToolError = true;
  data?: unknown;
}

export const toolDefinition = (definition: Json): Json => definition;
export const defineTool = (definition: Json): ToolBuilder => new ToolBuilder(definition);
export const defineExtension = (definition: Json): Extension => new Extension(definition);
export const isToolError = (value: unknown): boolean => value instanceof ToolError;

export function toolError(code: string, details?: { message?: string; data?: unknown }): Error {
  const error = new ToolError(code, details?.message ?? code);
  error.data = details?.data;
  return error;
}

export function imageResult(mimeType: string, base64: string, detail?: unknown): Json[] {
  const parts: Json[] = [{ type: "image", source: { type: "data", value: base64, mimeType } }];
  if (detail !== undefined) parts.push({ type: "text", content: JSON.stringify(detail) });
  return parts;
}

/** Attachments belong to the page. The build names them as left out. */
export function defineAttachment(definition: Json): object {
  const attachment = { ...definition, server: () => attachment, card: () => attachment };
  return attachment;
}

export function getExtensionApi(): never {
  throw new Unsupported("getExtensionApi", "there is no page here, so use it only in the extension's components");
}
