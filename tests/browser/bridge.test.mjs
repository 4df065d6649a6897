// Cards as another client gets them: from `toolcell serve`, under the official host bridge.

import assert from "node:assert/strict";
import path from "node:path";
import { after, test } from "node:test";
import { fileURLToPath } from "node:url";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { getToolUiResourceUri, RESOURCE_MIME_TYPE } from "@modelcontextprotocol/ext-apps/app-bridge";
import { buildSync } from "esbuild";
import { EXAMPLES } from "../authoring/typescript/support.mjs";
import { BINARY, browser, button, card, probe, Site, sees } from "./support.mjs";

const [{ text: bridgeScript }] = buildSync({
  stdin: {
    contents: 'export * from "@modelcontextprotocol/ext-apps/app-bridge"',
    resolveDir: fileURLToPath(new URL(".", import.meta.url)),
  },
  globalName: "apps",
  bundle: true,
  write: false,
}).outputFiles;

/** @param {Site} site */
async function connect(site) {
  await site.succeed(["list"]);
  const capabilities = { extensions: { "io.modelcontextprotocol/ui": { mimeTypes: [RESOURCE_MIME_TYPE] } } };
  const client = new Client({ name: "test", version: "1" }, { capabilities });
  await client.connect(
    new StdioClientTransport({ command: BINARY, args: ["--workspace", site.workspace, "serve"], ...site.options }),
  );
  site.clients.push(client);
  return client;
}

/** Shows the card of the client's one tool, and returns its frame and a way to make the call. */
async function host(client, input) {
  const [tool] = (await client.listTools()).tools;
  const [{ text: html, mimeType }] = (await client.readResource({ uri: getToolUiResourceUri(tool) })).contents;
  assert.equal(mimeType, RESOURCE_MIME_TYPE);
  const page = await browser.newPage();
  after(() => page.close());
  await page.addScriptTag({ content: bridgeScript });
  await page.evaluate(
    async ([html, input]) => {
      const frame = document.body.appendChild(
        Object.assign(document.createElement("iframe"), { sandbox: "allow-scripts" }),
      );
      window.bridge = new apps.AppBridge(null, { name: "test", version: "1" }, {}, { hostContext: { theme: "dark" } });
      bridge.onsizechange = ({ height }) => Object.assign(frame, { height });
      const initialized = new Promise((oninitialized) => Object.assign(bridge, { oninitialized }));
      await bridge.connect(new apps.PostMessageTransport(frame.contentWindow, frame.contentWindow));
      frame.srcdoc = html;
      await initialized;
      await bridge.sendToolInput({ arguments: input });
    },
    [html, input],
  );
  const frame = page.frameLocator("iframe[height]");
  await frame.locator("body[data-state=running]").waitFor();
  const finish = async (state) => {
    await page.evaluate(
      (result) => bridge.sendToolResult(result),
      await client.callTool({ name: tool.name, arguments: input }),
    );
    await frame.locator(`body[data-state=${state}]`).waitFor();
    await page.evaluate(() => bridge.teardownResource({}));
    return frame;
  };
  return { frame, finish };
}

test("the built-in card shows text, a table, a tree, a diff and a failure", async () => {
  const site = new Site({ probe: probe({}) });
  await site.grant("probe", "--write", ".");
  const client = await connect(site);
  for (const [step, state, selector, text] of [
    [["return", "plain words"], "done", "pre", "plain words"],
    [["return", { rows: [{ city: "Oslo" }, { city: "Lima" }] }], "done", "td", "Lima"],
    [["return", { outer: { inner: 41 } }], "done", ".tree .branch .branch", "41"],
    [["write", "a", "fresh\n"], "done", ".diff .added", "fresh"],
    [["fail", "nope", "it broke"], "failed", "[role=alert]", "it broke"],
  ]) {
    const frame = await (await host(client, { steps: [step] })).finish(state);
    await frame.locator(selector, { hasText: text }).waitFor();
  }
});

test("the built-in card shows an image", async () => {
  const data = btoa('<svg xmlns="http://www.w3.org/2000/svg" width="7" height="7"/>');
  const blocks = [{ type: "image", mimeType: "image/svg+xml", data }];
  const client = await connect(new Site({ probe: probe({ blocks, manifest: { render: true } }) }));
  const frame = await (await host(client, {})).finish("done");
  assert.equal(await frame.locator("img").evaluate((image) => image.decode().then(() => image.naturalWidth)), 7);
});

test("a conciv card works in the console, and under the bridge once its tool is approved", async () => {
  const site = new Site();
  site.setFiles({ "src/a.ts": "// TODO: name this\n" });
  await site.build("todo_board", path.join(EXAMPLES, "todo_board"));
  const client = await connect(site);
  await sees((await host(client, { path: "src" })).frame, "Running…");

  const page = await site.open("tools/todo_board/grants");
  await sees(page, "It has a card of its own");
  await button(page, "Allow").click();
  await sees(page, "Reads files");
  await page.getByRole("link", { name: "Try" }).click();
  await button(page, "Run").click();
  await sees(card(page).locator("li"), "src/a.ts:1");

  const { frame, finish } = await host(client, { path: "src" });
  await sees(frame, "Looking through src…");
  await sees((await finish("done")).locator("li"), "src/a.ts:1");
  await (await (await host(client, { path: "absent" })).finish("failed")).getByRole("alert").waitFor();
});
