// A conciv card, shown in a DOM that plays the MCP Apps host.

import assert from "node:assert/strict";
import { createRequire } from "node:module";
import path from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { buildCards } from "../../../sdk/typescript/builder/card.mjs";
import { install } from "../../../sdk/typescript/builder/dependencies.mjs";
import { EXAMPLES, Project, REPOSITORY, writeFiles } from "./support.mjs";

const inSdk = createRequire(path.join(REPOSITORY, "sdk/typescript/package.json"));
const { Window } = await import(pathToFileURL(inSdk.resolve("happy-dom")).href);
const { scratch } = new Project();

async function cardsOf(entry, ...names) {
  const source = path.dirname(entry);
  const job = { project: source, source, entry, work: scratch };
  const tools = names.map((name) => ({ name, hasComponent: true, manifest: {} }));
  await buildCards({ job, installed: install(job) }, tools);
  return tools.map(({ manifest }) => manifest.card);
}

function show(context, html) {
  const settings = { enableJavaScriptEvaluation: true, suppressInsecureJavaScriptEnvironmentWarning: true };
  const window = new Window({ settings });
  context.after(() => window.happyDOM.close());
  const sent = [];
  const parent = { postMessage: (message) => sent.push(JSON.parse(JSON.stringify(message))) };
  Object.defineProperty(window, "parent", { value: parent });
  window.document.write(html);
  const post = (message, source = parent) =>
    window.dispatchEvent(new window.MessageEvent("message", { data: { jsonrpc: "2.0", ...message }, source }));
  return {
    sent,
    post,
    document: window.document,
    notify: (method, params, source) => post({ method: `ui/notifications/${method}`, params }, source),
    shown: () => [window.document.body.dataset.state, window.document.querySelector("main").textContent],
  };
}

const [board] = await cardsOf(path.join(EXAMPLES, "todo_board/tool.tsx"), "todo_board");
const value = { notes: [{ file: "a.c", line: 2, marker: "TODO", text: "<b>x</b>" }] };

test("a card holds neither server code nor a way to the network", () => {
  assert.match(board, /Content-Security-Policy" content="default-src 'none'/);
  assert.doesNotMatch(board, /withFileTypes|ZodError|<script src|<link/);
  assert.ok(board.length < 40_000, `${board.length} characters`);
});

test("a card shakes hands, and listens only to its host", (context) => {
  const { sent, post, notify, shown, document } = show(context, board);
  assert.deepEqual([sent[0].method, sent[0].params.protocolVersion], ["ui/initialize", "2026-01-26"]);
  post({ id: sent[0].id, result: { hostContext: { theme: "dark" } } });
  assert.equal(sent[1].method, "ui/notifications/initialized");
  assert.equal(document.documentElement.dataset.theme, "dark");
  notify("tool-input", { arguments: { path: "src" } });
  notify("tool-result", { structuredContent: value }, {});
  assert.deepEqual(shown(), ["running", "Looking through src…"]);
  post({ id: 7, method: "ui/resource-teardown" });
  assert.deepEqual(sent.at(-1), { jsonrpc: "2.0", id: 7, result: {} });
});

test("a card finds the value wherever the result has it, and shows failures", (context) => {
  const { notify, shown } = show(context, board);
  const text = (text) => ({ content: [{ type: "text", text }] });
  for (const result of [
    { structuredContent: value },
    { ...text("other"), _meta: { "toolcell/value": value } },
    text(JSON.stringify(value)),
  ]) {
    notify("tool-result", { ...text("no such folder"), isError: true });
    assert.deepEqual(shown(), ["failed", "no such folder"]);
    notify("tool-result", result);
    assert.deepEqual(shown(), ["done", "TODO <b>x</b> a.c:2"]);
  }
  notify("tool-cancelled", {});
  assert.deepEqual(shown(), ["failed", "The call was cancelled."]);
});

test("each tool gets its own component, which may destructure its props", async (context) => {
  const source = path.join(scratch, "pair");
  writeFiles(source, {
    "look.css": ".one { color: teal }",
    "tool.tsx": `import { defineExtension, defineTool } from "@conciv/extension";
      import { readFileSync } from "node:fs";
      import "./look.css";
      const kept = "only-for-the-server" + process.cwd();
      const one = defineTool({ name: "one" }).server(() => readFileSync(kept));
      const two = defineTool({ name: "two" }).render(() => <p>{"</script><!-- two"}</p>);
      const shownOne = one.render(({ result }) => <p class="one">{result ? result.content : "waiting"}</p>);
      export default defineExtension({ name: "pair", tools: [shownOne, two] });`,
  });
  const [one, two] = await cardsOf(path.join(source, "tool.tsx"), "one", "two");
  assert.doesNotMatch(one, /only-for-the-server/);
  assert.match(one, /\.one\{color:teal\}/);
  const { notify, shown } = show(context, one);
  assert.deepEqual(shown(), ["running", "waiting"]);
  notify("tool-result", { content: [{ type: "text", text: "ready" }] });
  assert.deepEqual(shown(), ["done", "ready"]);
  assert.deepEqual(show(context, two).shown(), ["running", "</script><!-- two"]);
});

test("a card is found in a folder of extensions, and holds none of the page's code", async (context) => {
  const source = path.join(scratch, "conciv");
  writeFiles(source, {
    "extensions/helper.ts": 'export const word = "shown";',
    "extensions/notes.tsx": `import { defineExtension, defineTool } from "@conciv/extension";
      import { Button } from "@conciv/ui-kit-chat";
      import { word } from "./helper.ts";
      const add = defineTool({ name: "notes.add" }).render(() => <p>{word}</p>);
      export default defineExtension({ name: "notes", tools: [add], Component: () => <Button /> })
        .client(() => "only-for-the-page");`,
  });
  const [card] = await cardsOf(path.join(source, "extensions"), "notes.add");
  assert.doesNotMatch(card, /only-for-the-page/);
  assert.deepEqual(show(context, card).shown(), ["running", "shown"]);
});
