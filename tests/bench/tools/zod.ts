import { z } from "zod";

export const description = "Greets someone by name.";

export const inputSchema = z.object({
  name: z.string().min(1).max(100),
  greeting: z.enum(["Hello", "Hi"]).default("Hello"),
});

export function handler({ name, greeting }: z.infer<typeof inputSchema>): string {
  return `${greeting}, ${name}!`;
}
