// A conciv extension. Its Solid component becomes the tool's card.

import { readdir, readFile } from "node:fs/promises";
import { join } from "node:path";
import { defineExtension, defineTool } from "@conciv/extension";
import { For, Match, Switch } from "solid-js";
import * as z from "zod";

interface Note {
  file: string;
  line: number;
  marker: string;
  text: string;
}

interface CardProps {
  part: { input: { path?: string } };
  result?: { content: string; error?: string };
}

const MAX_NOTES = 200;
const SKIPPED = /^(\.|node_modules$|target$|dist$)/;

async function* notesIn(folder: string, markers: string[]): AsyncGenerator<Note> {
  const pattern = new RegExp(`\\b(${markers.join("|")})\\b:?(.*)`);
  for (const entry of await readdir(folder, { withFileTypes: true })) {
    if (SKIPPED.test(entry.name)) continue;
    const file = join(folder, entry.name);
    if (entry.isDirectory()) yield* notesIn(file, markers);
    const content = entry.isFile() ? await readFile(file, "utf8") : "";
    if (content.includes("\0") || !pattern.test(content)) continue;
    for (const [index, line] of content.split("\n").entries()) {
      const found = pattern.exec(line);
      if (found) yield { file, line: index + 1, marker: found[1], text: found[2].trim().slice(0, 120) };
    }
  }
}

function Board(props: CardProps) {
  const notes = (): Note[] => JSON.parse(props.result?.content ?? "{}").notes;
  return (
    <Switch fallback={<p>Looking through {props.part.input.path ?? "the workspace"}…</p>}>
      <Match when={props.result?.error}>
        <p role="alert">{props.result?.error}</p>
      </Match>
      <Match when={props.result}>
        <ul>
          <For each={notes()} fallback={<li>Nothing left to do.</li>}>
            {(note: Note) => (
              <li>
                <b>{note.marker}</b> {note.text} <code>{`${note.file}:${note.line}`}</code>
              </li>
            )}
          </For>
        </ul>
      </Match>
    </Switch>
  );
}

const todoBoard = defineTool({
  name: "todo_board",
  description: `Lists up to ${MAX_NOTES} TODO and FIXME comments below a folder.`,
  streamTitle: "Collect TODO comments",
  inputSchema: z.object({ path: z.string().default(".").describe("The folder to look through.") }),
  // toolcell's addition to the format: what `toolcell allow todo_board` offers to grant.
  needs: { read: ["."] },
})
  .server(async ({ path }: { path: string }, { markers }: { markers: string[] }) => {
    const notes: Note[] = [];
    for await (const note of notesIn(path, markers)) {
      if (notes.push(note) === MAX_NOTES) break;
    }
    return { notes };
  })
  .render(Board);

export default defineExtension({
  name: "todo-board",
  configSchema: z.object({ markers: z.array(z.string().regex(/^\w+$/)).min(1).default(["TODO", "FIXME"]) }),
  tools: [todoBoard],
}).server(({ config }: { config: { markers: string[] } }) => ({ context: config }));
