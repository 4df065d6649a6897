import { z } from "zod";
import greeting from "./greeting.txt";

const { REGION } = process.env;
if (!process.env.REGION) throw new Error("REGION is not set");
const atLoad = { random: Math.random(), id: crypto.randomUUID(), now: Date.now(), date: new Date() };
// As a library would read its key.
const token = process.env[["SERVICE", "TOKEN"].join("_")];
let calls = await Promise.resolve(0);

export const description = "Reports what its top level saw.";
export const needs = { net: ["api.example.com"] };
export const inputSchema = z.object({
  size: z
    .number()
    .default(2)
    .refine((size) => size % 2 === 0, "must be even"),
  emoji: z.emoji().optional(),
});
export const outputSchema = z.looseObject({ size: z.number().max(10) });

export function handler({ size }: { size: number }) {
  return { ...atLoad, size, greeting, calls: ++calls, region: REGION, hasToken: token !== undefined };
}
