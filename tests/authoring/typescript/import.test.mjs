// Moving a client's servers into the sandbox.

import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { KIT, startRegistry } from "./registry.mjs";
import { listen, Project, writeFiles } from "./support.mjs";

const KEY = "made-up-key-0123456789";
const registry = await startRegistry();
registry.publish("kit", KIT);
const project = registry.useIn(new Project());
const requests = [];
const host = await listen((request, response) => response.end(String(requests.push(request.headers.authorization))));

const CONFIGS = path.join(project.scratch, "claude");
project.options.env.CLAUDE_CONFIG_DIR = CONFIGS;
const [OWN, USERS] = [path.join(project.folder, ".mcp.json"), path.join(CONFIGS, ".claude.json")];
const entriesIn = (file) => JSON.parse(fs.readFileSync(file, "utf8")).mcpServers;

const KEYED = { command: "npx", args: ["-y", "@mock/kit", "first"], env: { UNIT: "metre", KIT_TOKEN: KEY } };
const STAYING = {
  hosted: { type: "http", url: "https://example.com/mcp" },
  boxed: { command: "docker", args: ["run", "a"] },
  gone: { command: "npx", args: ["@mock/gone"] },
};
const ORIGINAL = JSON.stringify({ mcpServers: { keyed: KEYED, ...STAYING } });
writeFiles(project.folder, { ".mcp.json": ORIGINAL });

test("an entry stays while its key is bound to no host, and each reason is given", async () => {
  const { status, stderr } = await project.toolcell(["import", "claude-code", "--yes"]);
  assert.equal(status, 1);
  for (const reason of [/keyed: .*--host KIT_TOKEN=HOST/, /hosted: .*URL/, /boxed: .*docker/, /gone: looking up/])
    assert.match(stderr, reason);
  assert.equal(fs.readFileSync(OWN, "utf8"), ORIGINAL);
});

test("it replaces the entries, moves the keys into secrets, and keeps the backup out of the project", async () => {
  const everywhere = { command: "npx", args: ["@mock/kit@1.0.0"] };
  writeFiles(CONFIGS, { ".claude.json": JSON.stringify({ theme: "dark", mcpServers: { everywhere } }) });
  const { status, stdout, stderr } = await project.toolcell([
    "import",
    "claude-code",
    "--host",
    `KIT_TOKEN=${host}`,
    "--yes",
  ]);
  assert.equal(status, 0, stderr);
  const { toolcell, ...others } = entriesIn(OWN);
  assert.ok(toolcell.args.includes("serve"));
  assert.deepEqual(others, STAYING);
  assert.deepEqual(Object.keys(entriesIn(USERS)), ["toolcell"]);

  const { argument, unit } = await project.value("keyed_settings");
  assert.deepEqual([argument, unit], ["first", "metre"]);
  await project.value("keyed_send", { url: `http://${host}/` });
  assert.deepEqual(requests, [`Bearer ${KEY}`]);
  for (const text of [
    stdout,
    stderr,
    ...[OWN, path.join(project.folder, "toolcell.toml")].map((file) => fs.readFileSync(file)),
  ])
    assert.ok(!text.includes(KEY));

  const backups = path.join(project.options.env.TOOLCELL_HOME, "data/backups");
  const backup = path.join(
    backups,
    fs.readdirSync(backups).find((name) => name.endsWith(".mcp.json")),
  );
  assert.deepEqual([fs.readFileSync(backup, "utf8"), fs.statSync(backup).mode & 0o777], [ORIGINAL, 0o600]);
});

test("only the user-wide entry is there in another project", async () => {
  const other = new Project();
  other.options.env = project.options.env;
  assert.deepEqual(await other.value("everywhere_count"), { calls: 1 });
  assert.equal((await other.error("keyed_count")).kind, "unknown_tool");
});
