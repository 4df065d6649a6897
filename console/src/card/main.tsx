// The built-in card. It picks a view from what the result holds: text, table, tree, image, audio or diff.

import { type JSX, render } from "preact";
import { Diff, isDiff } from "../shared/Diff.tsx";
import { type Block, isObject, type ToolResult } from "../shared/mcp.ts";
import { Text } from "../shared/Some.tsx";
import { visible } from "../shared/text.ts";
import { follow } from "./host.ts";
import { Fields, Value } from "./Value.tsx";
import "../shared/base.css";
import "./card.css";

/** The host's note on changed files, which a diff makes needless. */
const LIST_OF_FILES = /^(Files|It would have):(\n- .*)+(\n\n)?/;

function structureIn(text: string): object | undefined {
  try {
    return /^\s*[[{]/.test(text) ? JSON.parse(text) : undefined;
  } catch {
    return undefined;
  }
}

function Media({ mimeType, data }: { mimeType: string; data: string }): JSX.Element {
  const source = `data:${mimeType};base64,${data}`;
  if (/^image\/[\w.+-]+$/.test(mimeType)) return <img src={source} alt="The tool's result" />;
  // biome-ignore lint/a11y/useMediaCaption: a tool's audio comes without any
  if (/^audio\/[\w.+-]+$/.test(mimeType)) return <audio src={source} controls />;
  return <p class="muted">Binary content ({visible(mimeType)})</p>;
}

function Words({ text }: { text: string }): JSX.Element {
  const value = structureIn(text);
  if (value) return <Value value={value} />;
  return isDiff(text) ? <Diff diff={text} /> : <Text text={text} />;
}

function Content({ block }: { block: Block }): JSX.Element {
  if (block.type === "text") return <Words text={block.text} />;
  if (block.type !== "resource") return <Media {...block} />;
  const { uri, mimeType = "unknown type", text, blob = "" } = block.resource;
  return (
    <div class="stack">
      <code class="muted">{visible(uri)}</code>
      {text === undefined ? <Media mimeType={mimeType} data={blob} /> : <Words text={text} />}
    </div>
  );
}

function Done({ content = [], structuredContent, _meta = {} }: ToolResult): JSX.Element {
  const { "toolcell/diff": diff, "toolcell/value": value } = _meta;
  const last = content.at(-1);
  const blocks: Block[] =
    diff && last?.type === "text"
      ? [...content.slice(0, -1), { type: "text", text: last.text.replace(LIST_OF_FILES, "") }]
      : content;
  const shown = blocks.filter((block) => block.type !== "text" || block.text !== "");
  return (
    <>
      {shown.map((block, index) => (
        <Content key={index} block={block} />
      ))}
      {shown.length === 0 && structuredContent !== undefined && <Value value={structuredContent} />}
      {shown.length === 0 && structuredContent === undefined && <p class="muted">The result is empty.</p>}
      {diff && <Diff diff={diff} />}
      {(isObject(value) || Array.isArray(value)) && (
        <details>
          <summary class="muted">The data behind this</summary>
          <Value value={value} />
        </details>
      )}
    </>
  );
}

function Failed({ content = [] }: ToolResult): JSX.Element {
  const text = content.flatMap((block) => (block.type === "text" ? [block.text] : [])).join("\n\n");
  const [whole = "", kind] = /^Error \(([^)\n]*)\): /.exec(text) ?? [];
  return (
    <div class="failure" role="alert">
      <strong>Failed{kind && `: ${visible(kind.replace("_", " "))}`}</strong>
      <Text text={text.slice(whole.length)} />
    </div>
  );
}

function Running({ input = {} }: { input?: object }): JSX.Element {
  return (
    <>
      <p class="running" role="status">
        <span class="spinner" /> Running…
      </p>
      <Fields fields={Object.entries(input)} />
    </>
  );
}

follow(({ input, result }) => {
  document.body.dataset.state = !result ? "running" : result.isError ? "failed" : "done";
  render(
    <main class="stack">
      {!result ? <Running input={input} /> : result.isError ? <Failed {...result} /> : <Done {...result} />}
    </main>,
    document.body,
  );
});
