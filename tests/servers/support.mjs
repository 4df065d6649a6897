// What adding and comparing share.

import { execFile } from "node:child_process";
import fs from "node:fs";
import path from "node:path";

export const WORK = process.env.WORK;
export const BINARY = path.resolve(process.env.TOOLCELL_BIN);
export const HOME = path.join(WORK, "home");
/** Every server has this name, in a project of its own. */
export const NAME = "s";

export const withKey = (name, host, place) => ({
  secrets: [name],
  hosts: [host].flat(),
  grants: place ? ["--secret-place", `${name}=${place}`] : [],
});

export const folderOf = (server, part) => path.join(WORK, server.package.replaceAll("/", "+"), part);

export function lockOf(server) {
  const file = path.join(folderOf(server, "project"), `tools/${NAME}.lock.json`);
  return fs.existsSync(file) ? JSON.parse(fs.readFileSync(file)) : undefined;
}

export function run(program, args, options, input = "") {
  return new Promise((resolve) => {
    const child = execFile(program, args, { maxBuffer: 64 << 20, ...options }, (error, stdout, stderr) =>
      resolve({ ok: !error, stdout, stderr }),
    );
    child.stdin.on("error", () => {}).end(input);
  });
}
