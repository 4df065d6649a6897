import { readFileSync } from "node:fs";
import { Failure, type Needs, workspacePath } from "toolcell";
import * as z from "zod";
import { walk } from "./walk.ts";

/** The most of one line that is shown. */
const EXCERPT = 300;
/** Some clients cut a result at 40,000 characters. */
const MAX_OUTPUT = 36_000;

export const title = "Search files";
export const category = "files";
export const needs: Needs = { read: ["."] };

export const description =
  "Searches files for a regular expression, and returns each matching line as `path:line:text`. " +
  "It leaves out binary files, links, `.git` and what `.gitignore` excludes.";

export const inputSchema = z.strictObject({
  pattern: z.string().describe("A JavaScript regular expression that matches within one line."),
  path: z.string().default(".").describe("The folder or file to search, relative to the workspace."),
  glob: z.string().optional().describe("Searches only files that match, such as `*.ts` or `src/**/*.rs`."),
  ignore_case: z.boolean().default(false).describe("Matches letters in either case."),
  max_results: z.int().min(1).default(200).describe("The most lines to return."),
});

function compile(pattern: string, ignoreCase: boolean): RegExp {
  try {
    // Unicode mode refuses harmless escapes such as `\-`, so only patterns that need it get it.
    return new RegExp(pattern, `m${ignoreCase ? "i" : ""}${/\\[pu]\{/i.test(pattern) ? "u" : ""}`);
  } catch (error) {
    throw new Failure("invalid_pattern", `${(error as Error).message}. Escape special characters with a backslash.`);
  }
}

function excerpt(line: string, matchStart: number): string {
  if (line.length <= EXCERPT) return line;
  const start = Math.max(0, matchStart - EXCERPT / 3);
  return `${start > 0 ? "…" : ""}${line.slice(start, start + EXCERPT)}${start + EXCERPT < line.length ? "…" : ""}`;
}

export function handler({ pattern, path, glob, ignore_case, max_results }: z.output<typeof inputSchema>): string {
  const regex = compile(pattern, ignore_case);
  const results: string[] = [];
  let size = 0;
  for (const file of walk(workspacePath(path), glob)) {
    const text = readFileSync(file, "utf8");
    // Most files have no match, and are never split into lines.
    if (text.slice(0, 8000).includes("\0") || !regex.test(text)) continue;
    for (const [index, line] of text.replace(/\n$/, "").split("\n").entries()) {
      const at = line.search(regex);
      if (at < 0) continue;
      if (results.length === max_results || size > MAX_OUTPUT) {
        return `${results.join("\n")}\n[There are more matches. Narrow the pattern, path or glob.]`;
      }
      const result = `${file}:${index + 1}:${excerpt(line.replace(/\r$/, ""), at)}`;
      results.push(result);
      size += result.length + 1;
    }
  }
  return results.join("\n") || "No matches.";
}
