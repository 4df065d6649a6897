// A scratch project, driven through the real binary.

import assert from "node:assert/strict";
import { execFile, spawn } from "node:child_process";
import fs from "node:fs";
import http from "node:http";
import os from "node:os";
import path from "node:path";
import readline from "node:readline";
import { after } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";

export const REPOSITORY = fileURLToPath(new URL("../../..", import.meta.url));
export const SOURCES = fileURLToPath(new URL("sources", import.meta.url));
export const EXAMPLES = path.join(REPOSITORY, "guest-examples/typescript");

const BINARY = process.env.TOOLCELL_BIN;
assert.ok(BINARY, "set TOOLCELL_BIN to the toolcell binary");
/** Every project shares it, and so the toolchain and the engine's compiled code. */
const CACHE = path.resolve(BINARY, "../../tmp/authoring-cache");

/** @returns {Promise<{status: number, stdout: string, stderr: string}>} */
function run(program, args, options, input = "") {
  return new Promise((resolve) => {
    const child = execFile(program, args, { maxBuffer: 64 << 20, ...options }, (error, stdout, stderr) =>
      resolve({ status: error ? error.code : 0, stdout, stderr }),
    );
    // A program that does not read its input may have ended already.
    child.stdin.on("error", () => {}).end(input);
  });
}

async function freePort() {
  const server = http.createServer();
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  const { port } = server.address();
  await new Promise((resolve) => server.close(resolve));
  return port;
}

/** Writes `{path: text}` below `folder`. */
export function writeFiles(folder, files) {
  fs.mkdirSync(folder, { recursive: true });
  for (const [name, text] of Object.entries(files)) {
    fs.mkdirSync(path.dirname(path.join(folder, name)), { recursive: true });
    fs.writeFileSync(path.join(folder, name), text);
  }
}

/** Is removed when the test file, or the test that made it, ends. */
export class Project {
  scratch = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "toolcell-ts-")));
  folder = path.join(this.scratch, "project");
  workspace = path.join(this.scratch, "workspace");
  options = { cwd: this.folder, env: { ...process.env, TOOLCELL_HOME: path.join(this.scratch, "home") } };

  constructor() {
    const home = this.options.env.TOOLCELL_HOME;
    for (const folder of [path.join(this.folder, "tools"), this.workspace, home])
      fs.mkdirSync(folder, { recursive: true });
    fs.mkdirSync(CACHE, { recursive: true, mode: 0o700 });
    fs.symlinkSync(CACHE, path.join(home, "cache"));
    after(() => fs.rmSync(this.scratch, { recursive: true, force: true }));
  }

  /**
   * Puts a source into tools/NAME and builds it.
   * @param {string | Record<string, string>} source A folder to copy, or files.
   * @param {string} [entry] A file in it to build instead, which gives the tool its name.
   * @returns {Promise<{status: number, stderr: string, tools: string[], notes: string[]}>}
   */
  async tryBuild(name, source, entry) {
    const folder = path.join(this.folder, "tools", name);
    if (typeof source === "string") fs.cpSync(source, folder, { recursive: true });
    else writeFiles(folder, source);
    const { status, stdout, stderr } = await this.toolcell(["build", entry ? path.join(folder, entry) : name]);
    const tools = [...stdout.matchAll(/^tools\/(\S+)\.wasm /gm)].map((match) => match[1]);
    const notes = stderr.split("\n").filter((line) => line && !/^(Installing|Building|added \d+ packages) /.test(line));
    return { status, stderr, tools, notes };
  }

  async build(name, source, entry) {
    const built = await this.tryBuild(name, source, entry);
    assert.equal(built.status, 0, built.stderr);
    return built;
  }

  toolcell(args, input) {
    return run(BINARY, ["--workspace", this.workspace, ...args], this.options, input);
  }

  async succeed(args, input) {
    const { status, stdout, stderr } = await this.toolcell(args, input);
    assert.equal(status, 0, stderr);
    return stdout;
  }

  /** Leaves the tool with exactly these grants. */
  async grant(name, ...flags) {
    await this.toolcell(["revoke", name]);
    if (flags.length > 0) await this.succeed(["allow", name, ...flags, "--yes"]);
  }

  async outcome(name, input, ...flags) {
    const { stdout, stderr } = await this.toolcell(["call", name, "-", "--json", ...flags], JSON.stringify(input));
    assert.ok(stdout, stderr);
    return JSON.parse(stdout);
  }

  async value(name, input = {}, ...flags) {
    const outcome = await this.outcome(name, input, ...flags);
    assert.ok(outcome.ok, JSON.stringify(outcome.error));
    return outcome.value;
  }

  async error(name, input = {}) {
    const outcome = await this.outcome(name, input);
    assert.ok(!outcome.ok, `the call succeeded: ${JSON.stringify(outcome.value)}`);
    return outcome.error;
  }

  /** Empties the workspace, and puts these files there. */
  setFiles(files) {
    for (const name of fs.readdirSync(this.workspace)) fs.rmSync(path.join(this.workspace, name), { recursive: true });
    writeFiles(this.workspace, files);
  }

  files() {
    const names = fs.readdirSync(this.workspace, { recursive: true });
    const files = names.filter((name) => fs.lstatSync(path.join(this.workspace, name)).isFile());
    return Object.fromEntries(files.map((name) => [name, fs.readFileSync(path.join(this.workspace, name), "utf8")]));
  }

  /** Checks the cases of `folder`'s tests.json, with the workspace readable. */
  async runCases(name, folder) {
    for (const sample of JSON.parse(fs.readFileSync(path.join(folder, "tests.json"), "utf8"))) {
      const { tool = name, input, files = {}, config = {}, value, error } = sample;
      this.setFiles(files);
      fs.rmSync(path.join(this.folder, "toolcell.toml"), { force: true });
      const settings = Object.entries(config).flatMap(([key, setting]) => [
        "--config",
        `${key}=${JSON.stringify(setting)}`,
      ]);
      await this.grant(tool, "--read", ".", ...settings);
      if (!error) {
        assert.deepEqual(await this.value(tool, input), value, sample.name);
        continue;
      }
      const actual = await this.error(tool, input);
      const { message = "", ...fields } = error;
      assert.deepEqual({ ...actual, ...fields }, actual, sample.name);
      assert.ok(actual.message.includes(message), `${sample.name}: ${actual.message}`);
    }
  }

  /** Calls a tool over HTTP, as CMND does. */
  async callAsCmnd(toolName, props) {
    const port = await freePort();
    const token = "0123456789abcdef".repeat(4);
    const server = spawn(BINARY, ["--workspace", this.workspace, "serve", "--http", String(port)], {
      cwd: this.folder,
      env: { ...this.options.env, TOOLCELL_TOKEN: token },
      stdio: "ignore",
    });
    const ended = new Promise((resolve) => server.on("exit", resolve));
    const base = `http://127.0.0.1:${port}`;
    try {
      while (!(await fetch(`${base}/health`).catch(() => undefined))?.ok) {
        assert.equal(server.exitCode ?? server.signalCode, null, "the server ended");
        await sleep(100);
      }
      const headers = { authorization: `Bearer ${token}`, "content-type": "application/json" };
      const body = JSON.stringify({ toolName, props });
      return await (await fetch(`${base}/run-cmnd-tool`, { method: "POST", headers, body })).json();
    } finally {
      server.kill();
      await ended;
    }
  }

  /** Runs `work` with an MCP session, which is one conversation. */
  async serve(work) {
    const server = spawn(BINARY, ["--workspace", this.workspace, "serve"], {
      ...this.options,
      stdio: ["pipe", "pipe", "ignore"],
    });
    const ended = new Promise((resolve) => server.on("exit", resolve));
    const lines = readline.createInterface({ input: server.stdout })[Symbol.asyncIterator]();
    const send = (message) => server.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
    const notifications = [];
    let id = 0;
    const request = async (method, params) => {
      send({ id: ++id, method, params });
      for (;;) {
        const message = JSON.parse((await lines.next()).value);
        if (message.id === id) return message.result ?? assert.fail(JSON.stringify(message.error));
        notifications.push(message);
      }
    };
    try {
      const greeting = await request("initialize", {
        protocolVersion: "2025-11-25",
        capabilities: {},
        clientInfo: { name: "test", version: "1" },
      });
      send({ method: "notifications/initialized" });
      const call = (name, input = {}, _meta = {}) => request("tools/call", { name, arguments: input, _meta });
      return await work({ call, request, notifications, greeting });
    } finally {
      server.stdin.end();
      await ended;
    }
  }
}

/** Serves `respond(request, response, body)` on loopback, and returns `HOST:PORT`. */
export async function listen(respond) {
  const server = http.createServer(async (request, response) =>
    respond(request, response, Buffer.concat(await request.toArray())),
  );
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  after(() => server.close().closeAllConnections());
  return `127.0.0.1:${server.address().port}`;
}
