// Packages from npm, unmodified.

import assert from "node:assert/strict";
import path from "node:path";
import { test } from "node:test";
import { Project, SOURCES } from "./support.mjs";

const project = new Project();
const built = await project.build("packages", path.join(SOURCES, "packages"));
await project.grant("packages", "--write", ".");

const EXPECTED = {
  luxon: ["2024-03-10T05:05:00.000-04:00", "Sat 05:05 EST", "10 mars 2024"],
  dayjs: ["2024-03-10T14:35:00+05:30", "2024-07-01T10:00:00.000Z"],
  "date-fns-tz": ["2024-03-10 05:05 EDT", "2024-07-01T10:00:00.000Z"],
  spreadsheets: [[{ name: "é", count: 2 }], "é"],
  turndown: "### Title\n\nSome **bold** text",
  linkedom: "x & y",
  "adm-zip": "b".repeat(100),
  "fast-glob": [["src/a.ts", "src/deep/b.ts"], ["src/c.md"]],
};

test("their Node builds are taken", () => {
  assert.doesNotMatch(built.notes.join(), /browser builds/);
});

for (const [name, expected] of Object.entries(EXPECTED)) {
  test(name, async () => {
    project.setFiles({ "src/a.ts": "a", "src/deep/b.ts": "b".repeat(100), "src/c.md": "" });
    assert.deepEqual(await project.value("packages", { name }), expected);
  });
}

// These two have components of their own, since all together would be over the default limits.
test("prettier", async () => {
  await project.build("pretty", path.join(SOURCES, "packages"), "prettier.js");
  assert.deepEqual(await project.value("prettier"), ["const a: number = { b: 1 };\n", "- item\n"]);
});

test("papaparse", async () => {
  await project.build("rows", path.join(SOURCES, "packages"), "papaparse.js");
  assert.equal(await project.value("papaparse"), 200_000);
});
