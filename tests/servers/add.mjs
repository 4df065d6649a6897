// Adds each server to a project of its own, and installs the very same packages for a native run.

import fs from "node:fs";
import path from "node:path";
import { BINARY, chosen, folderOf, HOME, NAME, run } from "./support.mjs";

async function installNatively(server) {
  const folder = folderOf(server, "native");
  const { packages } = JSON.parse(fs.readFileSync(path.join(folderOf(server, "project"), `tools/${NAME}.lock.json`)));
  const manifest = { dependencies: { [server.package]: packages[`node_modules/${server.package}`].version } };
  const lock = { lockfileVersion: 3, packages: { "": manifest, ...packages } };
  fs.mkdirSync(folder, { recursive: true });
  fs.writeFileSync(path.join(folder, "package.json"), JSON.stringify(manifest));
  fs.writeFileSync(path.join(folder, "package-lock.json"), JSON.stringify(lock));
  const { ok, stderr } = await run("npm", ["ci", "--ignore-scripts", "--no-audit", "--no-fund"], { cwd: folder });
  if (!ok) throw new Error(stderr);
}

for (const server of chosen) {
  const { args = [], env = {}, secrets = [], program } = server;
  const [project, record] = [folderOf(server, "project"), folderOf(server, "added.json")];
  if (fs.existsSync(record)) continue;
  fs.mkdirSync(project, { recursive: true });
  const words = [
    ...["add", `npm:${server.package}${program ? `#${program}` : ""}`, "--name", NAME, "--yes"],
    ...Object.entries(env).flatMap(([name, value]) => ["--env", `${name}=${value}`]),
    ...secrets.flatMap((name) => ["--secret", name]),
    ...["--", ...args],
  ];
  const started = performance.now();
  const { ok, stderr } = await run(BINARY, words, { cwd: project, env: { ...process.env, TOOLCELL_HOME: HOME } });
  const seconds = Math.round((performance.now() - started) / 1000);
  console.error(`${server.package}: ${ok ? "added" : "not added"} after ${seconds} s`);
  if (ok) await installNatively(server);
  fs.writeFileSync(record, JSON.stringify({ ok, seconds, stderr }));
}
