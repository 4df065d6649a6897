// What a model gets back through each real client, and what becomes of the files.

import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { CLIENTS } from "./clients.mjs";
import { component, Project, probe } from "./support.mjs";

const FILES = { "src/note.txt": "one\n", "private.txt": "not for the model\n" };
const EDITOR = { ...FILES, "tools/edit_file.wasm": component("edit_file") };
const PROBE = { ...FILES, "tools/probe.wasm": probe({ schema: { type: "object", properties: { steps: {} } } }) };
const EDIT = { path: "src/note.txt", old: "one", new: "two" };
/** Unlike `EDIT`, it would change the file each time that it ran. */
const GROW = { path: "src/note.txt", old: "one", new: "one more" };

/** Makes one test for each client. `body` gets a function that makes the project, and the client. */
function scenario(title, body) {
  for (const [name, client] of Object.entries(CLIENTS))
    test(`${name}: ${title}`, () => body((files, grants) => Project.create(name, files, grants), client));
}

/** Checks that `result` sends the person to the one question that waits, and returns that question. */
async function waitingQuestion(project, result) {
  const [question, ...others] = await project.pending();
  assert.ok(question, `no question waits after: ${result}`);
  assert.deepEqual(others, []);
  assert.match(result, /Error \(denied\)/);
  assert.match(result, new RegExp(`toolcell answer ${question.id}`));
  return question;
}

describe("agents", { concurrency: 2 }, () => {
  scenario("the model gets the instructions, and a call changes a file", async (create) => {
    const project = await create(EDITOR, { edit_file: ["--write", "src"] });
    await project.converse(async (model) => {
      const result = await model.call("edit_file", EDIT);
      assert.match(JSON.stringify(model.request), /tools that the person chose.*? files or hosts in another way\./);
      assert.match(result, /Replaced 1 occurrence in src\/note\.txt\./);
      assert.match(result, /modified src\/note\.txt/);
    });
    assert.equal(project.read("src/note.txt"), "two\n");
    assert.deepEqual(await project.changed(), ["src/note.txt"]);
  });

  scenario("a tool's failure is told, and drops its writes", async (create) => {
    const project = await create(PROBE, { probe: ["--write", "src"] });
    await project.converse(async (model) => {
      const steps = [
        ["write", "src/note.txt", "half done"],
        ["fail", "out_of_ink", "the pen ran dry"],
      ];
      assert.match(await model.call("probe", { steps }), /Error \(tool, out_of_ink\): the pen ran dry/);
    });
    assert.deepEqual(await project.changed(), []);
  });

  scenario("a refusal is told, and a grant made meanwhile counts", async (create) => {
    const project = await create({ ...EDITOR, ...PROBE }, { edit_file: ["--read", "src"], probe: ["--read", "src"] });
    await project.converse(async (model) => {
      const refused = await model.call("edit_file", EDIT);
      assert.match(refused, /Error \(denied\)/);
      assert.match(refused, /src\/note\.txt\W+not granted/);
      assert.match(refused, /toolcell allow edit_file/);

      // The tool hides this one and returns an object, which is all that some clients pass on.
      const steps = [
        ["read", "private.txt"],
        ["return", { done: true }],
      ];
      assert.match(await model.call("probe", { steps }), /private\.txt\W+not granted/);
      assert.deepEqual(await project.changed(), []);

      await project.toolcell("allow", "edit_file", "--write", "src", "--yes");
      assert.match(await model.call("edit_file", EDIT), /Replaced 1 occurrence/);
    });
    assert.equal(project.read("src/note.txt"), "two\n");
  });

  scenario("a call waits for a person, whose yes is good once", async (create, client) => {
    const project = await create(EDITOR, { edit_file: ["--write", "src", "--confirm", "call"] });
    await project.converse(async (model) => {
      const first = await waitingQuestion(project, await model.call("edit_file", GROW));
      assert.deepEqual([first.about, first.tool, first.client], ["call", "edit_file", client.id]);
      assert.deepEqual(await project.changed(), []);

      assert.match(await project.onTerminal(["answer", first.id], "y\n"), /new = "one more"/);
      assert.deepEqual(await project.changed(), []);
      assert.match(await model.call("edit_file", GROW), /Replaced 1 occurrence/);

      const second = await waitingQuestion(project, await model.call("edit_file", GROW));
      assert.notEqual(second.id, first.id);
    });
    assert.equal(project.read("src/note.txt"), "one more\n");
  });

  scenario("a diff waits for a person, whose yes counts in a later run", async (create, client) => {
    const project = await create(EDITOR, { edit_file: ["--write", "src", "--confirm", "diff"] });
    let result;
    await project.converse(async (model) => {
      result = await model.call("edit_file", GROW);
    });
    const question = await waitingQuestion(project, result);
    assert.deepEqual([question.about, question.client], ["changes", client.id]);
    assert.match(await project.onTerminal(["answer", question.id], "y\n"), /\+one more/);
    assert.deepEqual(await project.changed(), []);

    await project.converse(async (model) => {
      assert.match(await model.call("edit_file", GROW), /Replaced 1 occurrence/);
      await waitingQuestion(project, await model.call("edit_file", GROW));
    });
    assert.equal(project.read("src/note.txt"), "one more\n");
  });

  scenario("in a worktree the same tools apply, and change only that", async (create, client) => {
    const files = { ...EDITOR, ".gitignore": "*.wasm\n/.claude/worktrees/\n" };
    const project = await create(files, { edit_file: ["--write", "src"] });
    const { folder, options } = await project.worktree("feat");
    await project.converse(async (model) => {
      assert.throws(() => project.read("tools/edit_file.wasm", folder), { code: "ENOENT" });
      assert.match(await model.call("edit_file", EDIT), /Replaced 1 occurrence/);
    }, options);
    assert.equal(project.read("src/note.txt", folder), "two\n");
    assert.deepEqual(await project.changed(folder), ["src/note.txt"]);
    assert.deepEqual(await project.changed(), []);
    const calls = (await project.history(folder)).map((call) => [call.tool, call.client]);
    assert.deepEqual(calls, [["edit_file", client.id]]);
  });

  test("gemini: a call with its wait_for_previous runs", async () => {
    const project = await Project.create("gemini", EDITOR, { edit_file: ["--write", "src"] });
    await project.converse(async (model) => {
      assert.match(await model.call("edit_file", { ...EDIT, wait_for_previous: true }), /Replaced 1 occurrence/);
    });
    assert.equal(project.read("src/note.txt"), "two\n");
  });
});
