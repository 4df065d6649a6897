// Adding tools by dropping or choosing files.

import { signal } from "@preact/signals";
import type { JSX } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { sentence, visible } from "../../shared/text.ts";
import { messageOf, request, toolPath } from "../api.ts";
import { revisions } from "../live.ts";
import { ask, toast } from "../parts/dialogs.tsx";
import { Icon } from "../parts/Icon.tsx";
import { link } from "../route.ts";

const NAME = "[A-Za-z0-9][A-Za-z0-9_\\-]{0,63}";
const MAX_BYTES = 128 << 20;

type Answer = { status: "added" | "unchanged"; tools: string[] } | { status: "taken"; digest: string };

const checking = signal(0);

async function upload(name: string, file: File, replacing?: string): Promise<Answer> {
  checking.value++;
  try {
    const headers: HeadersInit = replacing ? { "if-match": replacing } : {};
    return await (await request(toolPath(name, "file"), { method: "PUT", headers, body: file })).json();
  } finally {
    checking.value--;
  }
}

async function nameFor(file: File): Promise<string | undefined> {
  const stem = file.name.replace(/\.wasm$/i, "");
  if (new RegExp(`^${NAME}$`).test(stem)) return stem;
  const body = (
    <label class="field">
      <span class="muted">A name has up to 64 letters, digits, _ and -. Agents call the tool by it.</span>
      <input name="name" required pattern={NAME} defaultValue={stem.match(/[A-Za-z0-9]+/g)?.join("_")} />
    </label>
  );
  return (await ask({ title: `Name ${visible(file.name)}`, body, yes: "Add" }))?.get("name")?.toString();
}

async function add(file: File): Promise<void> {
  if (!/\.wasm$/i.test(file.name)) throw new Error("a tool is a `.wasm` file");
  if (file.size > MAX_BYTES) throw new Error("it is over 128 MiB; strip its debug data");
  const name = await nameFor(file);
  if (!name) return;
  let answer = await upload(name, file);
  while (answer.status === "taken") {
    const body = (
      <p>
        <code>tools/{name}.wasm</code> is another file (<code>{answer.digest.slice(0, 12)}</code>). Replacing it cannot
        be undone, and what you allowed it lapses until you review the new one.
      </p>
    );
    if (!(await ask({ title: `Replace ${name}?`, body, yes: "Replace" }))) return;
    answer = await upload(name, file, answer.digest);
  }
  toast(answer.status === "added" ? `Added \`${name}\`` : `\`${name}\` is here already, byte for byte`);
  revisions.tools.value++;
  location.hash = link("tools", ...answer.tools.slice(0, 1));
}

async function addAll(files: File[]): Promise<void> {
  const failures: string[] = [];
  for (const file of files) {
    await add(file).catch((error) => failures.push(sentence(`\`${file.name}\` was not added: ${messageOf(error)}`)));
  }
  if (failures.length > 0) toast(failures.join("\n"), "bad");
}

export function AddButton(): JSX.Element {
  const picker = useRef<HTMLInputElement>(null);
  const pick = ({ currentTarget }: { currentTarget: HTMLInputElement }) => {
    addAll([...(currentTarget.files ?? [])]);
    currentTarget.value = "";
  };
  const label = checking.value > 0 ? "Checking…" : "Add a tool";
  return (
    <>
      <button type="button" class="button add" aria-label={label} onClick={() => picker.current?.click()}>
        {checking.value > 0 ? <span class="spinner" /> : <Icon name="plus" />}
        <span class="label">{label}</span>
      </button>
      <input ref={picker} type="file" accept=".wasm" multiple hidden onChange={pick} />
    </>
  );
}

export function DropTarget(): JSX.Element | null {
  const [isOver, setOver] = useState(false);
  useEffect(() => {
    const follow = (event: DragEvent) => {
      if (!event.dataTransfer?.types.includes("Files")) return;
      event.preventDefault();
      setOver(event.type === "dragover" || (event.type === "dragleave" && event.relatedTarget !== null));
      if (event.type === "drop") addAll([...event.dataTransfer.files]);
    };
    const ended = new AbortController();
    for (const type of ["dragover", "dragleave", "drop"] as const)
      addEventListener(type, follow, { signal: ended.signal });
    return () => ended.abort();
  }, []);
  if (!isOver) return null;
  return (
    <div class="dropping">
      <Icon name="drop" />
      <h2>Drop to add</h2>
      <p class="muted">The file is checked first, and starts with nothing granted.</p>
    </div>
  );
}
