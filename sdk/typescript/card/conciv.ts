// `@conciv/extension` as a card sees it: only each tool's name and component matter.

import type { Component } from "solid-js";

export interface CardProps {
  part: {
    type: "tool-call";
    id: string;
    name: string;
    arguments: string;
    input: unknown;
    state: string;
    output?: unknown;
  };
  result?: { type: "tool-result"; toolCallId: string; state: "complete" | "error"; content: string; error?: string };
  ctx: object;
  durationMs?: number;
}

class ToolBuilder {
  readonly name: string;
  component?: Component<CardProps>;

  constructor(name: string) {
    this.name = name;
  }

  server(): this {
    return this;
  }

  client(): this {
    return this;
  }

  render(component: Component<CardProps>): this {
    this.component = component;
    return this;
  }
}

export class Extension {
  readonly tools: ToolBuilder[];

  constructor(tools: ToolBuilder[]) {
    this.tools = tools;
  }

  server(): this {
    return this;
  }

  client(): this {
    return this;
  }
}

export const toolDefinition = (definition: object) => definition;
export const defineTool = ({ name }: { name: string }) => new ToolBuilder(name);
export const defineExtension = ({ tools = [] }: { tools?: ToolBuilder[] }) => new Extension(tools);
export const toolError = (code: string) => new Error(code);

export function defineAttachment(): object {
  const attachment = { server: () => attachment, card: () => attachment };
  return attachment;
}

/** The card then shows the result as text. */
function absent(): never {
  throw new Error("a card has neither conciv's page nor its server");
}

export { absent as getExtensionApi, absent as imageResult, absent as isToolError };
