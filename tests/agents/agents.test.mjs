// What a model gets back through each real client, and what becomes of the files.

import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { CLIENTS } from "./clients.mjs";
import { component, Project, probe } from "./support.mjs";

const FILES = { "src/note.txt": "one\n", "private.txt": "not for the model\n" };
const EDITOR = { ...FILES, "tools/edit_file.wasm": component("edit_file") };
const PROBE = { ...FILES, "tools/probe.wasm": probe({ schema: { type: "object", properties: { steps: {} } } }) };
const EDIT = { path: "src/note.txt", old: "one", new: "two" };

/** Makes one test for each client. `body` gets a function that makes the project, and the client's name. */
function scenario(title, body) {
  for (const name of Object.keys(CLIENTS))
    test(`${name}: ${title}`, () => body((files, grants) => Project.create(name, files, grants), name));
}

describe("agents", { concurrency: 2 }, () => {
  scenario("a call changes a file", async (create) => {
    const project = await create(EDITOR, { edit_file: ["--write", "src"] });
    await project.converse(async (model) => {
      const result = await model.call("edit_file", EDIT);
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
});
