// Faults in a source are reported at the author's file and line, before anything is componentized.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { Project, writeFiles } from "./support.mjs";

const project = new Project();

const REST = `export const description = "d"; export const inputSchema = { type: "object" }; export const handler = () => 1;`;
const plain = (code) => ({ "tool.ts": `${code}\n${REST}` });
const plugin = (fields, head = "") => ({
  "tool.ts": `import { defineTool } from "@deepseek-ai/dsh-tools"; ${head}
export function apply(ctx) {
  ctx.tools.register(defineTool({ name: "t", description: "d", execute() {}, ${fields} }));
}`,
});
const extension = (tool, chain = "") => ({
  "tool.tsx": `import { defineExtension, defineTool } from "@conciv/extension";
const tool = defineTool({ name: "t", description: "d", inputSchema: { type: "object" } })${tool};
export default defineExtension({ name: "e", tools: [tool] })${chain};`,
});
const cmnd = (...tools) => ({
  "tools.js": `module.exports = [${tools.map((fields) => `{ description: "d", runCmd() {}, ${fields} }`)}];`,
});

const CASES = {
  syntax: [{ ...plain('import "./other.ts";'), "other.ts": "\nconst = 1;" }, /other\.ts:2:7: Expected identifier/],
  module: [plain('\nimport "node:tls";'), /tool\.ts:2:8: the module node:tls is not supported; use fetch/],
  export: [plain('import { watch } from "fs"; watch(".");'), /tool\.ts:1:10: `watch` of node:fs is not supported/],
  shell: [
    plain('import * as cp from "node:child_process"; cp.exec("ls");'),
    /`exec` of node:child_process is not supported/,
  ],
  member: [
    plain('import fs from "fs";\nexport const f = () => fs.watchFile("a");'),
    /tool\.ts:2:\d+: `watchFile` of node:fs is not supported/,
  ],
  server: [
    plain('import { createServer } from "http"; createServer();'),
    /`createServer` of node:http is not supported/,
  ],
  required: [
    { "tool.js": 'const { spawn } = require("child_process");\nmodule.exports = { spawn };' },
    /tool\.js:1:\d+: `spawn` of node:child_process is not supported/,
  ],
  intl: [
    plain("export const f = () => new Intl.DisplayNames();"),
    /tool\.ts:1:\d+: Intl\.DisplayNames is not supported/,
  ],
  package: [
    plain('import "left-pad";'),
    /tool\.ts:1:8: the package left-pad is not installed; add it to "dependencies"/,
  ],
  native: [{ ...plain('import "./addon.node";'), "addon.node": "" }, /tool\.ts:1:8: \.\/addon\.node is a native addon/],
  computed: [
    plain("export const load = (name) => import(name);"),
    /tool\.ts:1:\d+: importing a computed name is not supported/,
  ],
  throws: [plain('\n\nthrow new Error("too early");'), /tool\.ts:3:\d+: too early/],
  reads: [
    plain('import fs from "fs";\nfs.readFileSync("a");'),
    /tool\.ts:2:\d+: .*move this into the handler, or import the file/,
  ],
  stuck: [plain("await new Promise(() => {});"), /top-level code never finishes/],
  handler: [{ "tool.ts": 'export const description = "d";' }, /tool\.ts:1:1: it exports no function `handler`/],
  root: [{ "tool.ts": REST.replace('"object"', '"string"') }, /its input schema must describe an object/],
  needs: [
    plain('export const needs = { read: "." };'),
    /`needs\.read`: invalid type: string "\.", expected a sequence/,
  ],
  field: [plain('export const dangerous = "yes";'), /`dangerous`: invalid type: string "yes", expected a boolean/],
  need: [plain('export const needs = { reed: ["."] };'), /`needs\.reed` is unknown; use read, write/],
  yup: [
    { "tool.ts": `import { object } from "yup"; ${REST.replace('{ type: "object" }', "object()")}` },
    /a yup schema that cannot give JSON Schema/,
  ],
  service: [
    plugin("title: ctx.llm.model", 'export const inject = ["tools", "llm"];'),
    /tool\.ts:3:\d+: ctx\.llm\.model is not supported/,
  ],
  waiting: [
    { "tool.ts": 'export const apply = (ctx) => ctx.inject(["web"], () => {});' },
    /registers no tool .* without the service `web`/,
  ],
  jobs: [plugin("run: () => ctx.jobs.start({})"), /tool\.ts:3:\d+: ctx\.jobs is not supported/],
  policy: [
    plugin('hook: ctx.on("tools/pre-execute", () => {})'),
    /tool\.ts:3:\d+: ctx\.on\("tools\/pre-execute"\) is not supported/,
  ],
  dsl: [
    plugin('parameters: { n: { type: "number", minimum: 1 } }'),
    /tool\.ts:3:\d+: t: parameters\.n\.minimum is not part of the parameter DSL/,
  ],
  open: [plugin('parameters: { o: { type: "object" } }'), /parameters\.o\.additionalProperties must be true or false/],
  client: [extension(".client(() => 1)"), /it has no tool with \.server\(\)/],
  sessions: [
    extension(".server(() => 1)", ".server(({ sessions }) => { sessions.list(); })"),
    /tool\.tsx:3:\d+: the server's sessions\.list is not supported/,
  ],
  frontend: [cmnd('name: "a", functionType: "frontend"'), /a: functionType "frontend" is not supported/],
  twins: [cmnd('name: "a"', 'name: "A"'), /A: two tools have this name/],
  escape: [cmnd('name: "a"', 'name: "../b"'), /\.\.\/b: a tool's name has up to 64 ASCII letters/],
};

for (const [name, [files, expected]] of Object.entries(CASES)) {
  test(`refuses: ${name}`, async () => {
    const { status, stderr } = await project.tryBuild(name, files);
    assert.equal(status, 1);
    assert.match(stderr, new RegExp(`^(error: )?tools/${name}/\\S+:\\d+:\\d+: `, "m"));
    assert.match(stderr, expected);
  });
}

test("a dependency's install script does not run, and what it fails to load for is named", async () => {
  const marker = path.join(project.scratch, "script-ran");
  const library = path.join(project.folder, "library");
  writeFiles(library, {
    "package.json": JSON.stringify({ name: "library", version: "1.0.0", scripts: { postinstall: `touch ${marker}` } }),
    "index.js": 'const { Worker } = require("worker_threads"); new Worker("a");',
  });
  execFileSync("npm", ["pack", "--silent"], { cwd: library });
  const dependencies = { library: `file:${library}/library-1.0.0.tgz`, "@conciv/extension": "workspace:*" };
  const { status, stderr } = await project.tryBuild("installs", {
    ...plain('import "library";'),
    "package.json": JSON.stringify({ dependencies }),
  });
  assert.equal(status, 1);
  assert.match(
    stderr,
    /Installing library\n.*tool\.ts:1:\d+: the dependency library failed: `Worker` of node:worker_threads is not supported/,
  );
  assert.equal(fs.existsSync(marker), false);
});
