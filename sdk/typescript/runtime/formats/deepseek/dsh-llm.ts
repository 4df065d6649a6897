// Stands in for `@deepseek-ai/dsh-llm`, without its model.

import { Failure, Unsupported } from "../../failure.ts";

export class HarnessError extends Failure {
  constructor(message: string, code = "failed", options?: ErrorOptions) {
    super(code, message);
    this.name = new.target.name;
    if (options && "cause" in options) this.cause = options.cause;
  }
}

export function assertNever(value: unknown, where = "a switch"): never {
  throw new Error(`unexpected ${JSON.stringify(value)} in ${where}`);
}

export function createUserMessage(): never {
  throw new Unsupported("createUserMessage", "a tool cannot add to the conversation, so return the text instead");
}
