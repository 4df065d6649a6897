// An MCP server from a registry: adding it, calling it, and taking it to a clone.

import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { KIT, startRegistry } from "./registry.mjs";
import { listen, Project, SOURCES } from "./support.mjs";

const KEY = "made-up-key-0123456789";
const registry = await startRegistry();
const project = registry.useIn(new Project());
const requests = [];
const host = await listen((request, response) => {
  requests.push(request.headers.authorization);
  response.end('["count"]');
});

registry.publish("kit", KIT);
const ADD = ["add", "npm:@mock/kit", "--yes", "--env", "UNIT=metre", "--secret", "KIT_TOKEN", "--", "first"];
const added = await project.toolcell(ADD);
assert.equal(added.status, 0, added.stderr);

const allow = (...flags) => project.succeed(["allow", "kit", ...flags, "--yes"]);

function cloneOf(original) {
  const clone = registry.useIn(new Project());
  fs.cpSync(original.folder, clone.folder, { recursive: true });
  return clone;
}

function edit(file, from, to) {
  assert.ok(fs.readFileSync(file, "utf8").includes(from), `${file} lacks ${from}`);
  fs.writeFileSync(file, fs.readFileSync(file, "utf8").replace(from, to));
}

test("add shows its tools, its needs and what is left out, and grants nothing", async () => {
  for (const said of [/kit_settings: Kit 1\.0\.0/, /KIT_TOKEN/, /prompts are left out/, /starts it afresh/])
    assert.match(added.stderr + added.stdout, said);
  assert.equal((await project.error("kit_write")).kind, "denied");
});

test("it gets its arguments and variables, with no Node at hand, and a look for .env clutters nothing", async () => {
  const bare = Object.assign(Object.create(project), {
    options: { ...project.options, env: { ...project.options.env, PATH: "" } },
  });
  const { value, notes } = await bare.outcome("kit_settings", {});
  assert.deepEqual([value.version, value.argument, value.unit, notes], ["1.0.0", "first", "metre", undefined]);
});

test("no two calls share a random value", async () => {
  const [first, second] = await project.serve(async ({ call }) => [await call("kit_random"), await call("kit_random")]);
  assert.notEqual(first.structuredContent.id, second.structuredContent.id);
  assert.notEqual(first.structuredContent.number, second.structuredContent.number);
});

test("blocks, progress and instructions reach the client", () =>
  project.serve(async ({ call, notifications, greeting }) => {
    assert.deepEqual((await call("kit_blocks", {}, { progressToken: 7 })).content, [
      { type: "image", mimeType: "image/png", data: "cG5n" },
      { type: "resource_link", uri: "kit://1", name: "one" },
    ]);
    assert.deepEqual(notifications.at(-1).params, { progressToken: 7, progress: 1, total: 2 });
    assert.match(greeting.instructions, /Ask for the settings first/);
  }));

test("an error drops its writes, a success can be undone, and an exit is named", async () => {
  await allow("--write", ".");
  assert.equal((await project.error("kit_write", { isError: true })).message, "it went as asked");
  assert.deepEqual(project.files(), {});
  await project.outcome("kit_write", {});
  assert.deepEqual(project.files(), { "out.txt": "written" });
  await project.succeed(["undo"]);
  assert.deepEqual(project.files(), {});
  assert.match((await project.error("kit_quit")).message, /exited with status 3/);
  assert.match((await project.error("kit_send", { url: "no URL" })).message, /URL/);
});

test("what it saves on a timer after its answer is part of the call, unless that is far off", async () => {
  const { logs } = await project.outcome("kit_later", { delay: 60_000 });
  assert.match(JSON.stringify(logs), /ended before a timer/);
  assert.deepEqual(project.files(), {});
  await project.outcome("kit_later", { delay: 300 });
  assert.deepEqual(project.files(), { "late.txt": "saved" });
  project.setFiles({});
});

test("it holds a placeholder, and only the bound host gets the key", async () => {
  await project.succeed(["secret", "set", "KIT_TOKEN", "--host", host], KEY);
  await allow("--secret", "KIT_TOKEN");
  assert.equal((await project.error("kit_send", { url: `http://${host}/` })).kind, "denied");
  await allow("--secret", "KIT_TOKEN", "--net", host);
  await project.value("kit_send", { url: `http://${host}/` });
  assert.deepEqual(requests, [`Bearer ${KEY}`]);
  assert.equal((await project.value("kit_settings")).key, "toolcell-secret-KIT_TOKEN-placeholder");
});

test("it keeps files with a store, and memory when kept alive, and otherwise neither", async () => {
  const counts = () =>
    project.serve(async ({ call }) =>
      [await call("kit_count"), await call("kit_count")].map((result) => result.structuredContent.calls),
    );
  assert.deepEqual(await counts(), [1, 1]);
  assert.match(JSON.stringify(await project.outcome("kit_diary", { line: "lost" })), /"denied".*store of its own/);
  await allow("--store", "--keep-alive");
  assert.deepEqual(await counts(), [1, 2]);
  await project.value("kit_diary", { line: "a" });
  assert.deepEqual(await project.value("kit_diary", { line: "b" }), { text: "ab" });
});

test("a changed variable counts at once, and a list that takes the network is made by allow and kept", async () => {
  await allow("--env", "UNIT=foot");
  assert.equal((await project.value("kit_settings")).unit, "foot");
  const names = async () => JSON.parse(await project.succeed(["list", "--json"])).tools.map(({ name }) => name);
  const settings = path.join(project.folder, "toolcell.toml");
  await project.succeed(["revoke", "kit"]);
  edit(settings, 'UNIT = "foot"', `UNIT = "foot"\nLIST_URL = "http://${host}/"`);
  assert.deepEqual(await names(), []);
  await allow("--net", host, "--env", "UNIT=foot", "--env", `LIST_URL=http://${host}/`);
  const sent = requests.length;
  assert.deepEqual(await names(), ["kit_count"]);
  assert.equal(requests.length, sent);
  edit(settings, `LIST_URL = "http://${host}/"`, "");
});

test("a clone runs only what it built itself, from the lock and with the pin's arguments", async () => {
  registry.publish("kit", KIT, { version: "1.1.0" });
  const clone = cloneOf(project);
  assert.match((await clone.error("kit_settings")).message, /toolcell sync/);

  const lock = path.join(clone.folder, "tools/kit.lock.json");
  edit(lock, '"1.0.0"', '"1.1.0"');
  assert.match((await clone.toolcell(["sync", "--force"])).stderr, /is not the lock that toolcell\.toml pins/);
  edit(lock, '"1.1.0"', '"1.0.0"');
  fs.writeFileSync(lock, `\ufeff${fs.readFileSync(lock, "utf8").replaceAll("\n", "\r\n")}`);
  fs.rmSync(path.join(clone.folder, "tools/kit.wasm"));
  edit(path.join(clone.folder, "toolcell.toml"), '"first"', '"second"');
  await clone.succeed(["sync"]);
  const { version, argument } = await clone.value("kit_settings");
  assert.deepEqual([version, argument], ["1.0.0", "second"]);

  edit(path.join(clone.folder, "toolcell.toml"), '"second"', '"third"');
  assert.match((await clone.error("kit_settings")).message, /toolcell sync/);
});

test("update shows what changed and ends the approval, and remove takes the lock too", async () => {
  await project.grant("kit", "--write", ".", "--env", "UNIT=foot");
  const { stdout, stderr } = await project.toolcell(["update", "kit", "--yes"]);
  assert.match(stdout + stderr, /@mock\/kit 1\.0\.0 to 1\.1\.0[\s\S]*\+ Kit 1\.1\.0: blocks/);
  assert.equal((await project.error("kit_write")).kind, "denied");
  await project.succeed(["remove", "kit"]);
  assert.deepEqual(
    fs.readdirSync(path.join(project.folder, "tools")).filter((name) => name.includes("kit")),
    [],
  );
});

test("a folder written with the official SDK builds as a server", async () => {
  fs.cpSync(path.join(SOURCES, "sdk-server"), path.join(project.folder, "tools/sums"), { recursive: true });
  await project.succeed(["test", "sums"]);
  assert.deepEqual(await project.value("sums_add", { a: 2, b: 3 }), { sum: 5 });
  assert.equal((await project.error("sums_add", { a: "two" })).kind, "invalid_input");
});
