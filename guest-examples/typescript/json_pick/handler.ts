import { readFile } from "node:fs/promises";

// toolcell's addition to the format: what `toolcell allow json_pick` offers to grant.
export const needs = { read: ["**/*.json"] };

export async function main({ path, pointer }: { path: string; pointer: string }): Promise<{ value: unknown }> {
  let value: unknown = JSON.parse(await readFile(path, "utf8"));
  for (const step of pointer.split("/").slice(1)) {
    const key = step.replaceAll("~1", "/").replaceAll("~0", "~");
    const keys = typeof value === "object" && value !== null ? Object.keys(value) : [];
    if (!keys.includes(key)) throw new Error(`${path} has no "${key}" there, only: ${keys.slice(0, 50).join(", ")}`);
    value = (value as Record<string, unknown>)[key];
  }
  return { value };
}
