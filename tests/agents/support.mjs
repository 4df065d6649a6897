// A scratch git project that is connected to a real client, and runs of that client.

import assert from "node:assert/strict";
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { after } from "node:test";
import { promisify } from "node:util";
import { writeFiles } from "../authoring/typescript/support.mjs";
import { CLIENTS } from "./clients.mjs";
import { Model } from "./model.mjs";

assert.deepEqual(Object.keys(os.networkInterfaces()), ["lo"], "start these tests with tests/agents/run");

const BINARY = path.resolve(process.env.TOOLCELL_BIN);
/** Where building the Rust tests leaves the examples and the probe. */
const GUESTS = path.join(BINARY, "../../guests/wasm32-wasip2/guest");
const TIMEOUT = 180_000;

const SCRATCH = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "toolcell-agents-")));
after(() => fs.rmSync(SCRATCH, { recursive: true, force: true }));
for (const folder of ["bin", "cache"]) fs.mkdirSync(path.join(SCRATCH, folder), { mode: 0o700 });
fs.symlinkSync(BINARY, path.join(SCRATCH, "bin/toolcell"));

/** @param {string} name */
export const component = (name) => fs.readFileSync(path.join(GUESTS, `${name}.wasm`));

/** The probe, saying of itself what `profile` says. @param {object} profile */
export function probe(profile) {
  const wasm = component("probe");
  const start = wasm.indexOf('{"unpatched profile":1}');
  wasm.fill(" ", start, start + 16384).write(JSON.stringify(profile), start, 16384);
  return wasm;
}

export class Project {
  scratch = fs.mkdtempSync(path.join(SCRATCH, "test-"));
  folder = path.join(this.scratch, "project");
  env = {
    HOME: path.join(this.scratch, "home"),
    TMPDIR: path.join(this.scratch, "tmp"),
    PATH: [path.join(SCRATCH, "bin"), process.env.PATH].join(path.delimiter),
  };

  /**
   * Makes a project, grants, connects the client, and commits it all.
   * @param {string} name The client.
   * @param {Record<string, string | Buffer>} files
   * @param {Record<string, string[]>} grants For each tool, the flags of `toolcell allow`.
   */
  static async create(name, files, grants) {
    const project = new Project(CLIENTS[name]);
    writeFiles(project.folder, files);
    await project.git("init", "--initial-branch=main");
    for (const [tool, flags] of Object.entries(grants)) await project.toolcell("allow", tool, ...flags, "--yes");
    await project.toolcell("connect", name);
    await project.git("add", "--all");
    await project.git("-c", "user.name=Test", "-c", "user.email=test@example.com", "commit", "--message=Start");
    return project;
  }

  constructor(client) {
    this.client = client;
    for (const folder of [this.env.TMPDIR, path.join(this.env.HOME, ".cache")]) writeFiles(folder, {});
    // Shared, so that each component is compiled once.
    fs.symlinkSync(path.join(SCRATCH, "cache"), path.join(this.env.HOME, ".cache/toolcell"));
  }

  async #run(program, args, { cwd = this.folder, typed = "" } = {}) {
    const running = promisify(execFile)(program, args, { cwd, env: this.env, timeout: TIMEOUT });
    // A program that does not read its input may have ended already.
    running.child.stdin.on("error", () => {}).end(typed);
    return (await running).stdout;
  }

  git(...args) {
    return this.#run("git", args);
  }

  toolcell(...args) {
    return this.#run("toolcell", args);
  }

  /** Runs toolcell on a pseudo-terminal, where a person types `typed`. Returns what the terminal showed. */
  onTerminal(args, typed) {
    const command = ["toolcell", ...args].map((word) => `'${word.replaceAll("'", "'\\''")}'`).join(" ");
    return this.#run("script", ["--quiet", "--return", "--command", command, "/dev/null"], { typed });
  }

  /** The questions that wait for a person. */
  async pending() {
    return JSON.parse(await this.toolcell("pending", "--json")).questions;
  }

  /** The history of the checkout at `cwd`. */
  async history(cwd = this.folder) {
    return JSON.parse(await this.#run("toolcell", ["log", "--json"], { cwd })).calls;
  }

  /** Returns a new worktree's folder, and the options with which `converse` works there. */
  async worktree(name) {
    const own = this.client.worktree?.(name);
    if (own) return { folder: path.join(this.folder, own.folder), options: { args: own.args } };
    const folder = path.join(this.scratch, name);
    await this.git("worktree", "add", folder);
    return { folder, options: { cwd: folder } };
  }

  read(file, cwd = this.folder) {
    return fs.readFileSync(path.join(cwd, file), "utf8");
  }

  /** The paths that differ from the commit. */
  async changed(cwd = this.folder) {
    const status = await this.#run("git", ["status", "--porcelain", "--untracked-files=all"], { cwd });
    return status.match(/(?<=^...).+/gm) ?? [];
  }

  /**
   * Runs the client once, with `script` as its model. Between two calls, the client waits for the script.
   * @param {(model: Model) => Promise<void>} script
   * @param {{cwd?: string, args?: string[]}} options Where the client starts, and further arguments for it.
   */
  async converse(script, { cwd = this.folder, args = [] } = {}) {
    const model = new Model(this.client);
    const url = await model.listen();
    writeFiles(this.env.HOME, this.client.home(url, this.folder));
    const [program, ...usual] = this.client.command;
    const env = { ...this.env, ...this.client.env(url) };
    const child = spawn(program, [...usual, ...args], { cwd, env, stdio: ["ignore", "pipe", "pipe"], detached: true });
    let output = "";
    for (const stream of [child.stdout, child.stderr]) stream.on("data", (chunk) => (output += chunk));
    const timer = setTimeout(() => killGroup(child), TIMEOUT);
    const ended = once(child, "exit")
      .catch((error) => [error.message])
      .finally(() => model.close());
    try {
      await model.turn();
      await script(model);
      model.finish();
      assert.deepEqual(await ended, [0, null]);
    } catch (error) {
      killGroup(child);
      console.error(`${path.basename(program)} ended with ${await ended}, and printed:\n${output}`);
      throw error;
    } finally {
      clearTimeout(timer);
      killGroup(child);
    }
  }
}

function killGroup(child) {
  try {
    if (child.pid) process.kill(-child.pid, "SIGKILL");
  } catch (error) {
    if (error.code !== "ESRCH") throw error;
  }
}
