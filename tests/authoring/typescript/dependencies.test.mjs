// Which build of a package is taken, and how much of it goes into the snapshot.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import path from "node:path";
import { test } from "node:test";
import { Project, writeFiles } from "./support.mjs";

const project = new Project();

/** A source that returns what each of `packages` exports, given as the code of its Node build. */
function sourceWith(packages) {
  const dependencies = {};
  for (const [name, code] of Object.entries(packages)) {
    const folder = path.join(project.folder, name);
    writeFiles(folder, {
      "package.json": JSON.stringify({ name, version: "1.0.0", browser: "browser.js" }),
      "index.js": code,
      "browser.js": 'module.exports = "browser";',
    });
    execFileSync("npm", ["pack", "--silent"], { cwd: folder });
    dependencies[name] = `file:${folder}/${name}-1.0.0.tgz`;
  }
  const names = Object.keys(packages);
  return {
    "package.json": JSON.stringify({ dependencies }),
    "tool.js": `${names.map((name) => `import ${name} from "${name}";`).join("\n")}
      export const description = "d";
      export const inputSchema = { type: "object" };
      export const handler = () => ({ ${names} });`,
  };
}

test("a package sees each call's environment and randomness as it loads, but no logging switch", async () => {
  const prefixed = (prefix) =>
    `Object.keys(process.env).filter((key) => key.startsWith("${prefix}")).flatMap((key) => process.env[key] ?? [])`;
  const source = sourceWith({
    logs: `module.exports = [process.env.DEBUG ?? "unset", ...${prefixed("DEBUG_")}];`,
    settings: `module.exports = ${prefixed("APP_")};`,
    copies: "const copy = { ...process.env }; module.exports = copy.APP_MODE;",
    draws: 'module.exports = require("crypto").randomBytes(8).toString("hex");',
    guarded: 'const net = require("net"); module.exports = typeof net.connect;',
  });
  await project.build("loads", source);
  await project.grant("loads", "--env", "APP_MODE=quiet", "--env", "DEBUG=all");
  const { draws, ...rest } = await project.value("loads");
  assert.deepEqual(rest, { logs: ["unset"], settings: ["quiet"], copies: "quiet", guarded: "function" });
  assert.notEqual((await project.value("loads")).draws, draws);
});

test("the browser build is taken if the Node build cannot load", async () => {
  const { notes } = await project.build("fallback", sourceWith({ sockets: 'new (require("net").Socket)();' }));
  assert.match(notes.join(), /browser builds, since a Node build failed: .*sockets failed: `Socket` of node:net/);
  assert.deepEqual(await project.value("fallback"), { sockets: "browser" });
});
