// What each format's fields become, and what goes into a component.

import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { listen, Project, REPOSITORY, SOURCES } from "./support.mjs";

const project = new Project();

test("the template builds into a tool that needs nothing of toolcell's host", async () => {
  const template = path.join(REPOSITORY, "sdk/typescript/template");
  const { tools, notes } = await project.build("hello", template);
  const source = path.join(project.folder, "tools/hello");
  assert.deepEqual([tools, notes], [["hello"], []]);
  assert.deepEqual(fs.readdirSync(source), fs.readdirSync(template));
  await project.runCases("hello", template);

  const component = fs.readFileSync(`${source}.wasm`);
  const has = (name) => component.includes(`toolcell:tool/${name}@0.1.0`);
  assert.deepEqual(["tool", "manifest", "host", "render"].map(has), [true, true, false, false]);
});

test("a top level that reads randomness, time or environment runs on every call", async () => {
  const { notes } = await project.build("fresh", path.join(SOURCES, "fresh"));
  assert.match(notes[1], /`toolcell allow fresh --env REGION=VALUE`/);
  assert.match(
    notes[2],
    /`toolcell secret set SERVICE_TOKEN --host HOST` and `toolcell allow fresh --secret SERVICE_TOKEN`/,
  );
  assert.match(notes[0], /uses the environment and randomness and the time/);

  assert.match((await project.error("fresh")).message, /REGION is not set \(at tool\.ts:5:/);
  await project.grant("fresh", "--env", "REGION=north");
  const started = Date.now();
  const first = await project.value("fresh", { emoji: "🙂" });
  const second = await project.value("fresh");
  for (const key of ["random", "id", "now", "date"]) assert.notEqual(first[key], second[key], key);
  assert.ok(first.now >= started - 1);
  assert.deepEqual([second.calls, second.size, second.region, second.greeting], [1, 2, "north", "hello\n"]);

  const refined = await project.error("fresh", { size: 3 });
  assert.deepEqual([refined.code, refined.message], ["invalid_input", "size: must be even"]);
  assert.equal((await project.error("fresh", { size: 12 })).kind, "invalid_output");
  assert.match(await project.succeed(["inspect", "fresh"]), /api\.example\.com/);
});

test("render gives the model text and an image", async () => {
  const { notes } = await project.build("drawn", {
    "tool.js": `import { image } from "toolcell";
      import { z } from "zod";
      export default {
        title: "Drawn",
        description: "Draws.",
        card: "<p>card</p>",
        inputSchema: z.object({ size: z.number().default(2) }),
        handler: ({ size }) => ({ area: size * size }),
        render({ size }, { area }) {
          if (size === 3) throw new Error("cannot draw that");
          return [size + " gives " + area, image("image/png", Uint8Array.of(1, 2, 3))];
        },
      };`,
  });
  assert.deepEqual(notes, []);
  await project.serve(async ({ call }) => {
    assert.deepEqual((await call("drawn")).content, [
      { type: "text", text: "2 gives 4" },
      { type: "image", mimeType: "image/png", data: "AQID" },
    ]);
  });
  assert.match((await project.error("drawn", { size: 3 })).message, /cannot draw that \(at tool\.js:10:/);
});

test("CMND tools keep their call rules, memory and secrets", async () => {
  const shop = await listen((request, response, body) => {
    const isKnown = request.headers.authorization === "Bearer key-for-the-test";
    response.writeHead(isKnown ? 200 : 401, { "content-type": "application/json" });
    response.end(request.method === "POST" ? body : '{"price": 3}');
  });
  const { tools, notes } = await project.build("shop", path.join(SOURCES, "shop"));
  assert.deepEqual(tools, ["shop_price", "shop_order"]);
  assert.match(notes.join("\n"), /secret set SHOP_KEY.*--env SHOP_URL=VALUE/s);

  const flags = ["--net", shop, "--env", `SHOP_URL=http://${shop}`];
  await project.grant("shop_price", ...flags);
  const withoutKey = await project.serve(({ call }) => call("shop_price", { item: "tea" }));
  assert.match(withoutKey.content[0].text, /status code 401/);
  await project.succeed(["secret", "set", "SHOP_KEY", "--host", shop], "key-for-the-test");
  for (const tool of tools) await project.grant(tool, ...flags, "--secret", "SHOP_KEY");

  await project.serve(async ({ call }) => {
    const texts = async (item) => (await call("shop_price", { item })).content.map(({ text }) => text);
    assert.deepEqual(await texts("tea"), ["3 (seen: tea)", "Offer to order it."]);
    assert.deepEqual(await texts("jam"), ["3 (seen: tea,jam)", "Offer to order it."]);
    assert.equal((await call("shop_price", { item: "tea" })).isError, true);
  });
  assert.equal((await project.error("shop_order", { item: "tea" })).kind, "denied");
  assert.deepEqual(await project.value("shop_order", { item: "tea" }, "--yes"), { item: "tea" });
});

test("a CMND tool gets each call's context, and the host's variables are not asked for", async () => {
  const project = new Project();
  const { notes } = await project.build("asked", {
    "tools.js": `module.exports = [{
      name: "asked", description: "d", parameters: { type: "object" },
      runCmd: (props, memory, context) =>
        props.raw ? [process.env.TOOLCELL_CONTEXT, process.env.TOOLCELL_WORKSPACE_ALIASES] : { context },
    }];`,
  });
  assert.deepEqual(notes, []);
  assert.deepEqual(await project.callAsCmnd("asked", {}), { context: {} });
  for (const context of [{ conversationId: "one", senderPhoneNumber: "+100" }, { conversationId: "two" }]) {
    assert.deepEqual(await project.callAsCmnd("asked", context), { context });
  }
});

test("a conciv tool asks for approval, and its extension boots and is disposed of on each call", async () => {
  const { notes } = await project.build("guarded", {
    "tsconfig.json": JSON.stringify({ compilerOptions: { jsx: "preserve", jsxImportSource: "solid-js" } }),
    "badge.tsx": 'export const name = "guarded"; export const badges = [() => <b>ok</b>]; globalThis.kept = badges;',
    "tool.tsx": `import { defineExtension, defineTool, toolError } from "@conciv/extension";
      import { appendFileSync } from "node:fs";
      import { badges, name } from "./badge.tsx";
      const drawn = Math.random();
      const tool = defineTool({ name, description: "d", approval: "ask", inputSchema: { type: "object" } })
        .server(async ({ jam }, { cwd }) => {
          if (jam) throw toolError("JAMMED", { message: "It jammed." });
          return [cwd, drawn];
        })
        .render(() => <p>{new Intl.NumberFormat().format(1)}{badges[0]()}</p>);
      export default defineExtension({ name: "e", tools: [tool] })
        .server(({ cwd }) => ({ context: { cwd }, dispose: () => appendFileSync("log", "disposed") }));`,
  });
  assert.match(notes.join(), /runs again on every call/);
  project.setFiles({});
  await project.grant("guarded", "--write", ".");
  assert.equal((await project.error("guarded")).kind, "denied");
  assert.equal((await project.outcome("guarded", { jam: true }, "--yes")).error.code, "JAMMED");
  const [cwd, drawn] = await project.value("guarded", {}, "--yes");
  assert.deepEqual([cwd, project.files()], [project.workspace, { log: "disposed" }]);
  assert.notEqual((await project.value("guarded", {}, "--yes"))[1], drawn);
});

test("a DeepSeek plugin builds without the config that it requires", async () => {
  await project.build("keyed", {
    "tool.ts": `import { defineTool } from "@deepseek-ai/dsh-tools";
      import Schema from "schemastery";
      export const Config = Schema.object({ prefix: Schema.string().required() });
      export function apply(ctx, { prefix }) {
        const upper = prefix.toUpperCase();
        const parameters = { id: { oneOf: [{ type: "string" }, { type: "integer" }], required: true }, extra: { type: "json" } };
        ctx.tools.register(defineTool({
          name: "keyed", description: "d", parameters, timeoutMs: 5000,
          execute: ({ id }, { signal }) => (signal.aborted ? "late" : upper + id),
        }));
      }`,
  });
  assert.match((await project.error("keyed", { id: 1 })).message, /prefix/);
  await project.grant("keyed", "--config", "prefix=no-");
  assert.equal(await project.value("keyed", { id: 1, extra: [null] }), "NO-1");
  assert.equal((await project.error("keyed", { id: true })).kind, "invalid_input");
});

const PLUGIN_PACKAGE = JSON.stringify({ peerDependencies: { "@deepseek-ai/dsh-tools": "*" } });

/** Whether a component's snapshot holds a manifest with these instructions. */
function hasInstructions(tool, text) {
  const component = fs.readFileSync(path.join(project.folder, `tools/${tool}.wasm`));
  return component.includes(`"instructions":${JSON.stringify(text)}`);
}

test("a plugin's package gets files, settings, credentials and a prompt, and is told what it lacks", async (context) => {
  const { tools, notes } = await project.build("desk", path.join(SOURCES, "desk"));
  assert.deepEqual(tools, ["desk_run"]);
  const run = (action, ...args) => project.value("desk_run", { action, args });
  const fail = (action, ...args) => project.error("desk_run", { action, args });

  await context.test("the build names what is left out, and asks for what is used", async () => {
    for (const expected of [
      /service `subagents` is left out\. A call that uses it fails/,
      /service `approval` is left out\. The plugin goes on without it/,
      /part of the plugin that injects `webServer` is left out/,
      /listens to session\/created/,
      /prompt context desk:clock is left out/,
      /node:worker_threads\.Worker is left out\. A call that reaches tools\/desk\/src\/index\.ts:\d+/,
      /`apiKey` is a key\. Supply it with `toolcell secret set DESK_API_KEY/,
    ]) {
      assert.match(notes.join("\n"), expected);
    }
    assert.ok(hasInstructions("desk_run", "Tidy the desk.\n\nThen call desk_run."));
    const needs = await project.succeed(["inspect", "desk_run"]);
    for (const expected of [/write/, /DESK_TOKEN/]) assert.match(needs, expected);
    assert.match((await fail("delegate")).message, /ctx\.subagents\.start is not supported/);
    assert.match((await fail("thread")).message, /`Worker` of node:worker_threads is not supported/);
    assert.equal((await project.error("desk_run", { action: "x" })).kind, "invalid_input");
  });

  await context.test("ctx.fs keeps to the grants, and has the harness's errors", async () => {
    project.setFiles({ "b.txt": "one\r\ntwo\r\ntwo\r\n", "A.bin": "\0", "sub/c.txt": "c", ".env": "KEY=1" });
    assert.equal((await fail("read", "b.txt")).code, "FS_PERMISSION_DENIED");
    await project.grant("desk_run", "--write", ".");
    assert.deepEqual(await run("list", "."), ["A.bin file", "b.txt file", "sub directory"]);
    assert.equal(await run("read", path.join(project.workspace, "sub/c.txt")), "c");
    for (const [code, ...call] of [
      ["FS_NOT_FOUND", "read", "gone"],
      ["FS_NOT_FOUND", "read", ".env"],
      ["FS_NOT_TEXT", "read", "A.bin"],
      ["FS_NOT_REGULAR_FILE", "read", "sub"],
      ["FS_PERMISSION_DENIED", "read", "../outside"],
      ["FS_NOT_DIRECTORY", "list", "b.txt"],
      ["FS_AMBIGUOUS_EDIT", "edit", "b.txt", "two", "2"],
      ["FS_EDIT_NOT_FOUND", "edit", "b.txt", "three", "3"],
      ["FS_NOT_OBSERVED", "create", "b.txt", "x"],
      ["FS_STALE_VERSION", "writeTwice", "sub/c.txt"],
    ]) {
      assert.equal((await fail(...call)).code, code, call.join(" "));
    }
    assert.equal(await run("edit", "b.txt", "one\ntwo", "$&1"), "$&1\ntwo\n");
    assert.equal(await run("create", "new/d.txt", "d"), "create");
    assert.deepEqual([project.files()["b.txt"], project.files()["new/d.txt"]], ["$&1\r\ntwo\r\n", "d"]);
  });

  await context.test("settings come from the config, and credentials from secrets", async () => {
    assert.deepEqual(await run("settings"), { drawers: 2, apiKey: "" });
    assert.equal(await run("token"), null);
    for (const name of ["DESK_TOKEN", "DESK_API_KEY"]) {
      await project.succeed(["secret", "set", name, "--host", "desk.example"], "the-real-key");
    }
    const secrets = ["--secret", "DESK_TOKEN", "--secret", "DESK_API_KEY"];
    await project.grant("desk_run", ...secrets, "--config", 'desk={"drawers":5}');
    const { drawers, apiKey } = await run("settings");
    assert.equal(drawers, 5);
    for (const placeholder of [apiKey, await run("token")]) assert.ok(placeholder && placeholder !== "the-real-key");
    await project.grant("desk_run", "--config", 'desk={"drawers":"many"}');
    assert.equal((await fail("settings")).code, "invalid_config");
  });
});

test("a plugin may be a function with a default config, and hold a service and other plugins", async () => {
  const source = `import { Service } from "@deepseek-ai/cordis";
    class Greeter extends Service {
      constructor(ctx, config) { super(ctx, "greeter"); this.word = config.word; }
    }
    const tools = {
      inject: ["tools", "greeter"],
      apply(ctx) {
        ctx.on("greet", (name, next) => next() + "!");
        ctx.tools.register({
          name: "greet", description: "d", parameters: { name: { type: "string", required: true } },
          execute: ({ name }) => ctx.waterfall("greet", name, () => ctx.greeter.word + " " + name),
        });
      },
    };
    export default function plugin(ctx, config = { word: "default" }) {
      ctx.plugin(tools);
      ctx.plugin(Greeter, config);
    }
    plugin.inject = ["tools"];`;
  await project.build("nested", { "package.json": PLUGIN_PACKAGE, "index.js": source });
  await project.grant("greet", "--config", "word=Hello");
  assert.equal(await project.value("greet", { name: "you" }), "Hello you!");
});

test("a folder of conciv extensions builds its tools, and names what needs the page", async () => {
  const files = {
    "extensions/notes.tsx": `import { defineExtension, defineTool, getExtensionApi, imageResult } from "@conciv/extension";
      import { Button } from "@conciv/ui-kit-chat";
      import { inputSchema } from "./shared.ts";
      const title = document.title;
      const add = defineTool({ name: "notes.add", description: "d", inputSchema })
        .server(({ draw }) => (draw ? imageResult("image/png", "AQID", { size: 3 }) : "added"))
        .render(() => <Button />);
      const point = defineTool({ name: "notes.point", description: "d", inputSchema }).client(() => title);
      function Panel() { return <Button>{getExtensionApi("notes").useSlot()}</Button>; }
      export default defineExtension({ name: "notes", Component: Panel, systemPrompt: "Keep notes.", tools: [add, point] })
        .client(() => ({ title }))
        .server(({ app }) => {
          app.get("/notes", () => []);
          return { context: {}, turnEnd() {} };
        });`,
    "extensions/shared.ts": 'export const inputSchema = { type: "object" };',
    "extensions/theme.ts": `import { defineExtension } from "@conciv/extension";
      export default defineExtension({ name: "theme", theme: { accent: import.meta.env.ACCENT } });`,
  };
  const { tools, notes } = await project.build("conciv", files);
  assert.deepEqual(tools, ["notes_add"]);
  assert.deepEqual(notes, [
    "Its cards are left out, since they need conciv's page: @conciv/ui-kit-chat.",
    "notes: there is no page here, so these are left out: `Component`, `.client()`, the page's tool notes.point, " +
      "the routes on `app`, `turnEnd` from `.server()`.",
    "theme is left out, since it has no tool with .server().",
  ]);
  assert.ok(hasInstructions("notes_add", "Keep notes."));
  await project.serve(async ({ call }) => {
    assert.deepEqual((await call("notes_add")).content, [{ type: "text", text: "added" }]);
    assert.deepEqual((await call("notes_add", { draw: true })).content, [
      { type: "image", mimeType: "image/png", data: "AQID" },
      { type: "text", text: '{"size":3}' },
    ]);
  });
});
