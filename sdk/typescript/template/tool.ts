// The model reads this to decide when to call __NAME__.
export const description = "Greets someone by name.";

// A zod schema works too: import * as z from "zod".
export const inputSchema = {
  type: "object",
  properties: { name: { type: "string", description: "Who to greet." } },
  required: ["name"],
  additionalProperties: false,
};

export function handler({ name }: { name: string }): string {
  return `Hello, ${name}!`;
}
