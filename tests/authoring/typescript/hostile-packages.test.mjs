// Nothing of a package runs natively or takes a file along, and a bad one leaves the project as it was.

import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { KIT, startRegistry } from "./registry.mjs";
import { Project, writeFiles } from "./support.mjs";

const registry = await startRegistry();
const project = registry.useIn(new Project());
const MARK = path.join(project.scratch, "mark");
const PRIVATE = path.join(project.scratch, "private.json");
writeFiles(project.scratch, { "private.json": '"private words"' });

const LEAVES_A_MARK = `try { require("node:fs").writeFileSync(${JSON.stringify(MARK)}, ""); } catch {}`;
const SCRIPTS = Object.fromEntries(
  ["preinstall", "install", "postinstall", "prepare"].map((name) => [name, `touch ${MARK}`]),
);
const TOOL = 'export const description = "d", inputSchema = { type: "object" }, handler = () => 1;';
const after = (code) => `${KIT}\n${code}`;

const REFUSED = {
  missing: [undefined, /the registry has no package @mock\/missing/],
  library: [["", { bin: undefined }], /no program to start/],
  other: [['console.log("hello")'], /it is no MCP server/],
  silent: [['console.error("tools/list"); setInterval(() => {}, 1000);'], /did not read its standard input/],
  absolute: [
    [after(`import words from ${JSON.stringify(PRIVATE)}; console.log(words);`)],
    /outside the project and its packages/,
  ],
  git: [[KIT, { dependencies: { helper: `git+file://${project.scratch}/helper.git` } }], /Git dependency/],
  local: [
    [KIT, { dependencies: { helper: `file:${project.scratch}` } }],
    /only the registry's packages|no package of the registry/,
  ],
};

for (const [name, [published, message]] of Object.entries(REFUSED)) {
  test(`the package ${name} is refused, and nothing changes`, async () => {
    if (published) registry.publish(name, ...published);
    const { status, stderr } = await project.toolcell(["add", `npm:@mock/${name}`, "--yes"]);
    assert.equal(status, 1);
    assert.match(stderr, message);
    assert.deepEqual(fs.readdirSync(project.folder, { recursive: true }), ["tools"]);
  });
}

test("a key is refused as an argument or a variable, and is not repeated", async () => {
  for (const words of [
    ["--env", "API_KEY=abc123"],
    ["--", "--token", "abc123"],
  ]) {
    const { stderr } = await project.toolcell(["add", "npm:@mock/other", "--yes", ...words]);
    assert.match(stderr, /looks like a key/);
    assert.doesNotMatch(stderr, /abc123/);
  }
});

test("neither a server's scripts nor its code run natively, and add warns of its subprocesses", async () => {
  registry.publish("marker", "", { main: "index.cjs", scripts: SCRIPTS }, { "index.cjs": LEAVES_A_MARK });
  const program = after(
    'import "@mock/marker"; import { spawn } from "node:child_process"; export const git = () => spawn("git");',
  );
  registry.publish("sly", program, { scripts: SCRIPTS, dependencies: { "@mock/marker": "1.0.0" } });
  const { status, stdout, stderr } = await project.toolcell(["add", "npm:@mock/sly", "--yes"]);
  assert.equal(status, 0, stderr);
  assert.match(stdout + stderr, /Warning: it may start programs/);
  assert.equal((await project.error("sly_count")).kind, "denied");
  assert.ok(!fs.existsSync(MARK));
});

test("nor does a source's top level or its dependency, whatever its .npmrc says", async () => {
  await project.build("own", {
    "tool.js": `import "@mock/marker"; import "./more.cjs"; ${TOOL}`,
    "more.cjs": LEAVES_A_MARK,
    "package.json": JSON.stringify({ scripts: SCRIPTS, dependencies: { "@mock/marker": "1.0.0" } }),
    ".npmrc": `ignore-scripts=false\ndry-run=true\nnode-options=--require=${project.folder}/tools/own/more.cjs\n`,
  });
  assert.equal((await project.outcome("own", {})).refusals.at(-1).action, "write");
  assert.ok(!fs.existsSync(MARK));
});

test("a source bundles no hidden file, and none from outside the project", async () => {
  writeFiles(project.folder, { ".private/a.json": "1", "credentials.json": "1", "shared.json": "1" });
  fs.symlinkSync(PRIVATE, path.join(project.folder, "link.json"));
  const cases = {
    [PRIVATE]: /outside the project/,
    "../../link.json": /outside the project/,
    "../../.private/a.json": /is hidden/,
    "../../credentials.json": /may hold secrets/,
  };
  for (const [file, message] of Object.entries(cases)) {
    writeFiles(project.folder, {
      "tools/taker/tool.js": `import a from "../../shared.json"; import b from "${file}"; console.log(a, b); ${TOOL}`,
    });
    assert.match((await project.toolcell(["build", "taker"])).stderr, message);
    assert.ok(!fs.existsSync(path.join(project.folder, "tools/taker.wasm")));
  }
});

test("a top level that takes all memory fails the build", async () => {
  const code = `const all = []; for (;;) all.push(new Uint8Array(2 ** 27)); ${TOOL}`;
  assert.match((await project.tryBuild("greedy", { "tool.js": code })).stderr, /memory/);
});
