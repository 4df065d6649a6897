// A DeepSeek harness plugin.

import { readFile } from "node:fs/promises";
import type { Context } from "@deepseek-ai/cordis";
import { defineTool, ToolArgsError } from "@deepseek-ai/dsh-tools";
import Schema from "@deepseek-ai/schemastery";

interface Heading {
  level: number;
  title: string;
  line: number;
}

export const name = "markdown-outline";
export const inject = ["tools"];

export const Config = Schema.object({
  depth: Schema.natural().min(1).max(6).default(3).description("The deepest level listed, unless a call names one."),
});

function headingsOf(markdown: string): Heading[] {
  const headings: Heading[] = [];
  let fence: string | undefined;
  for (const [index, text] of markdown.split(/\r?\n/).entries()) {
    const marker = /^ {0,3}(`{3,}|~{3,})/.exec(text)?.[1];
    if (marker && !fence) fence = marker;
    else if (fence && marker?.startsWith(fence)) fence = undefined;
    const heading = fence ? null : /^ {0,3}(#{1,6})\s+(.*?)(?:\s+#+)?\s*$/.exec(text);
    if (heading) headings.push({ level: heading[1].length, title: heading[2], line: index + 1 });
  }
  return headings;
}

export function apply(ctx: Context, config: { depth: number }): void {
  ctx.tools.register(
    defineTool({
      name: "markdown_outline",
      description: "Lists the headings of a Markdown file with their line numbers, to find the part worth reading.",
      parameters: {
        path: { type: "string", required: true, description: "The Markdown file." },
        depth: { type: "integer", description: "The deepest heading level to list, from 1 to 6." },
      },
      output: {
        schema: {
          type: "array",
          items: {
            type: "object",
            additionalProperties: false,
            properties: {
              level: { type: "integer", required: true },
              title: { type: "string", required: true },
              line: { type: "integer", required: true },
            },
          },
        },
        render(_args: unknown, headings: Heading[]) {
          const lines = headings.map(({ level, title, line }) => `${"  ".repeat(level - 1)}${title} (line ${line})`);
          return [{ type: "text", text: lines.join("\n") || "No headings." }];
        },
      },
      // toolcell's addition to the format: what `toolcell allow markdown_outline` offers to grant.
      needs: { read: ["**/*.md"] },
      async execute({ path, depth = config.depth }: { path: string; depth?: number }) {
        if (depth < 1 || depth > 6) throw new ToolArgsError(["depth must be from 1 to 6"]);
        return headingsOf(await readFile(path, "utf8")).filter(({ level }) => level <= depth);
      },
    }),
  );
}
