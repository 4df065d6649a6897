// Each example passes its own tests.json, and answers through MCP.

import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { EXAMPLES, Project } from "./support.mjs";

const project = new Project();

async function check(name) {
  const built = await project.build(name, path.join(EXAMPLES, name));
  await project.runCases(name, path.join(EXAMPLES, name));
  return built;
}

test("repo_search_ts, whose package is installed outside its folder", async () => {
  const { stderr } = await check("repo_search_ts");
  assert.match(stderr, /Installing ignore/);
  assert.deepEqual(
    fs.readdirSync(path.join(project.folder, "tools/repo_search_ts")),
    fs.readdirSync(path.join(EXAMPLES, "repo_search_ts")),
  );
  await project.grant("repo_search_ts");
  assert.equal((await project.error("repo_search_ts", { pattern: "a" })).kind, "denied");
});

test("json_pick, from a tool.yml", async () => {
  await check("json_pick");
  await project.serve(async ({ request }) => {
    const listed = (await request("tools/list", {})).tools.find(({ name }) => name === "json_pick");
    assert.deepEqual([listed.inputSchema.required, listed.outputSchema.required], [["path", "pointer"], ["value"]]);
  });
});

test("markdown_outline, a DeepSeek harness plugin", async () => {
  assert.deepEqual((await check("markdown_outline")).notes, []);
  project.setFiles({ "a.md": "# One\n## Two\n" });
  await project.serve(async ({ call }) => {
    assert.deepEqual((await call("markdown_outline", { path: "a.md" })).content, [
      { type: "text", text: "One (line 1)\n  Two (line 2)" },
    ]);
    assert.equal((await call("markdown_outline", {})).isError, true);
  });
});

test("task_list, several CMND tools", async () => {
  assert.deepEqual((await check("task_list")).tools, ["task_add", "task_done", "task_show"]);
  await project.serve(async ({ call }) => {
    const text = async (name, input) => (await call(name, input)).content[0].text;
    assert.match(await text("task_done", { number: 1 }), /task_add/);
    assert.equal(await text("task_add", { title: "a" }), "Added task 1.");
    assert.equal(await text("task_add", { title: "b" }), "Added task 2.");
  });
});

test("todo_board, a conciv extension", async () => {
  await check("todo_board");
  project.setFiles({ "a.c": "// FIXME leak\n" });
  await project.serve(async ({ call }) => {
    assert.match((await call("todo_board")).content[0].text, /"text":"leak"/);
  });
  assert.ok(
    fs.readFileSync(path.join(project.folder, "tools/todo_board.wasm")).includes("ui/notifications/tool-result"),
  );
});
