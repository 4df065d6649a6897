// Runs the snippets of sources/parity in Node and in the sandbox, and compares what they give.

import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { promisify } from "node:util";
import { GROUPS } from "./sources/parity/groups.mjs";
import { listen, Project, SOURCES } from "./support.mjs";

const project = new Project();
const host = await listen((request, response, body) => {
  const { method, url, headers } = request;
  if (url === "/redirect") response.writeHead(302, { location: "/echo" }).end("moved");
  else if (url === "/latin1") response.end(Buffer.from("café", "latin1"));
  else if (url === "/cut")
    response.writeHead(200, { "content-length": 9 }).write("a", () => setTimeout(() => response.destroy(), 200));
  else if (url !== "/hang") {
    const echo = { method, url, body: body.toString(), mark: headers["x-mark"], authorization: headers.authorization };
    response.writeHead(201, { "set-cookie": ["a=1", "b=2"] }).end(JSON.stringify(echo));
  }
});
const base = `http://${host}`;
const built = await project.build("parity", path.join(SOURCES, "parity"));
await project.grant("parity", "--write", ".", "--net", host);

async function inNode(group) {
  // The timer keeps Node waiting for a signal's timeout, which does not hold it by itself.
  const script = `import { runGroup } from "${pathToFileURL(path.join(SOURCES, "parity/groups.mjs"))}";
    setInterval(() => {}, 1000);
    process.stdout.write(JSON.stringify(await runGroup("${group}", "${base}")), () => process.exit());`;
  const cwd = fs.mkdtempSync(path.join(project.scratch, "node-"));
  const env = { TZ: "UTC", LANG: "en_US.UTF-8", HOME: cwd };
  const { stdout } = await promisify(execFile)(process.execPath, ["--input-type=module", "-e", script], { cwd, env });
  return JSON.parse(stdout);
}

test("every module of the runtime goes into the snapshot", () => {
  assert.deepEqual(built.notes, []);
});

for (const [group, snippets] of Object.entries(GROUPS)) {
  test(group, async (t) => {
    const expected = await inNode(group);
    const actual = await project.value("parity", { group, base });
    for (const name of Object.keys(snippets)) {
      await t.test(name, () => {
        assert.equal(expected[name].thrown, undefined);
        assert.deepEqual(actual[name], expected[name]);
      });
    }
  });
}

test("a locale, calendar or alphabet that the tool lacks is refused", async () => {
  assert.deepEqual(await project.value("parity", { locale: "de-de" }), ["1.1.1970", -1]);
  const refusal = async (input) => (await project.error("parity", input)).message;
  assert.match(await refusal({ locale: "pl-PL" }), /the locale pl-PL is not in this tool, which has en-US/);
  assert.match(await refusal({ options: { calendar: "hebrew" } }), /the calendar hebrew is not supported/);
  assert.match(await refusal({ locale: "sv-SE" }), /the alphabetical order of sv-SE is not supported/);
});

test("what the runtime cannot get right is refused", async () => {
  const skipping = await project.error("parity", { options: { hour: "numeric", second: "numeric" } });
  assert.match(skipping.message, /formatting a date with .*hour, second together is not supported/);
  assert.match((await project.error("parity", { overlap: true })).message, /while several `run` calls overlap/);
});
