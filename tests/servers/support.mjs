// What adding and comparing share.

import { execFile } from "node:child_process";
import path from "node:path";
import { SERVERS } from "./list.mjs";

export const WORK = process.env.WORK;
export const BINARY = path.resolve(process.env.TOOLCELL_BIN);
export const HOME = path.join(WORK, "home");
/** Every server has this name, in a project of its own. */
export const NAME = "s";

const words = process.argv.slice(2);
export const chosen = SERVERS.filter((server) => words.length === 0 || words.some((word) => server.package.includes(word)));

export const folderOf = (server, part) => path.join(WORK, server.package.replaceAll("/", "+"), part);

export function run(program, args, options, input = "") {
  return new Promise((resolve) => {
    const child = execFile(program, args, { maxBuffer: 64 << 20, ...options }, (error, stdout, stderr) =>
      resolve({ ok: !error, stdout, stderr }),
    );
    child.stdin.on("error", () => {}).end(input);
  });
}
