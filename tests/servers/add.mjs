// Adds each server to a project of its own, and installs the very same packages for a native run.

import fs from "node:fs";
import { chosen } from "./list.mjs";
import { BINARY, folderOf, HOME, NAME, run } from "./support.mjs";

for (const server of chosen) {
  const { args = [], env = {}, secrets = [], program } = server;
  const [project, record] = [folderOf(server, "project"), folderOf(server, "added.json")];
  if (fs.existsSync(record)) continue;
  fs.mkdirSync(project, { recursive: true });
  const words = [
    ...["add", `${server.registry.prefix}${server.package}${program ? `#${program}` : ""}`, "--name", NAME, "--yes"],
    ...Object.entries(env).flatMap(([name, value]) => ["--env", `${name}=${value}`]),
    ...secrets.flatMap((name) => ["--secret", name]),
    ...["--", ...args],
  ];
  const started = performance.now();
  const { ok, stderr } = await run(BINARY, words, { cwd: project, env: { ...process.env, TOOLCELL_HOME: HOME } });
  const seconds = Math.round((performance.now() - started) / 1000);
  console.error(`${server.package}: ${ok ? "added" : "not added"} after ${seconds} s`);
  if (ok) {
    fs.mkdirSync(folderOf(server, "native"), { recursive: true });
    const native = await server.registry.installNatively(server);
    if (!native.ok) throw new Error(native.stderr);
  }
  fs.writeFileSync(record, JSON.stringify({ ok, seconds, stderr }));
}
