// A unified diff, coloured, with line numbers.

import type { JSX } from "preact";
import { useMemo } from "preact/hooks";
import { useSome } from "./Some.tsx";
import { visible } from "./text.ts";

interface Line {
  kind: "added" | "removed" | "same" | "hunk";
  text: string;
  before?: number;
  after?: number;
}

interface File {
  name: string;
  lines: Line[];
}

const HUNK = /^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@/;

export function isDiff(text: string): boolean {
  return /^(diff .*\n(.*\n){0,3})?--- .*\n\+\+\+ .*\n@@ -\d/.test(text);
}

/** It counts each hunk's lines, so that a file's own text cannot pose as the header of another. */
function parse(diff: string): File[] {
  const files: File[] = [];
  let [before, after, beforeLeft, afterLeft, oldName] = [0, 0, 0, 0, ""];
  for (const line of diff.split("\n")) {
    const [lines, hunk, text] = [files.at(-1)?.lines ?? [], HUNK.exec(line), line.slice(1).replace(/\r$/, "")];
    if (line.startsWith("\\")) lines.push({ kind: "hunk", text: text.trim() });
    else if (beforeLeft > 0 || afterLeft > 0) {
      const kind = line.startsWith("+") ? "added" : line.startsWith("-") ? "removed" : "same";
      const shown: Line = { kind, text };
      if (kind !== "added") [shown.before, beforeLeft] = [before++, beforeLeft - 1];
      if (kind !== "removed") [shown.after, afterLeft] = [after++, afterLeft - 1];
      lines.push(shown);
    } else if (hunk) {
      [before, after] = [Number(hunk[1]), Number(hunk[3])];
      [beforeLeft, afterLeft] = [Number(hunk[2] ?? 1), Number(hunk[4] ?? 1)];
      if (lines.length > 0) lines.push({ kind: "hunk", text: "⋯" });
    } else if (line.startsWith("--- ")) oldName = line.slice(4);
    else if (line.startsWith("+++ ")) {
      files.push({ name: (line === "+++ /dev/null" ? oldName : line.slice(4)).replace(/^[ab]\//, ""), lines: [] });
    } else if (line && !/^(diff|index) /.test(line)) files.push({ name: line.replace(/^# /, ""), lines: [] });
  }
  return files;
}

function FileDiff({ name, lines }: File): JSX.Element {
  const [shown, more] = useSome(lines, 200, "line");
  const total = (kind: Line["kind"]) => lines.filter((line) => line.kind === kind).length;
  return (
    <section class="diff">
      <header>
        <span class="name">{visible(name)}</span>
        {total("added") > 0 && <span class="plus">+{total("added")}</span>}
        {total("removed") > 0 && <span class="minus">−{total("removed")}</span>}
      </header>
      {shown.map(({ kind, text, before, after }, index) => (
        <div key={index} class={`line ${kind}`}>
          <span class="number">{before}</span>
          <span class="number">{after}</span>
          <span class="sign">{kind === "added" ? "+" : kind === "removed" ? "−" : ""}</span>
          <span class="code">{visible(text)}</span>
        </div>
      ))}
      {more}
    </section>
  );
}

export function Diff({ diff }: { diff: string }): JSX.Element {
  const parsed = useMemo(() => parse(diff), [diff]);
  const [files, more] = useSome(parsed, 20, "file");
  return (
    <div class="stack">
      {files.map((file, index) => (
        <FileDiff key={index} {...file} />
      ))}
      {more}
    </div>
  );
}
