// Lists each server's tools and makes one call, natively and in toolcell. It passes if the lists, the
// results, the requests and the files all agree.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import readline from "node:readline";
import { chosen } from "./list.mjs";
import { startMock } from "./mock.mjs";
import { BINARY, folderOf, HOME, NAME, run } from "./support.mjs";

const KEY = "0123456789abcdef-made-up-key";
const PATIENCE_MS = 60_000;
/** toolcell cuts a longer description. */
const COMPARED_LENGTH = 3000;
const TRUST_VARIABLES = ["NODE_EXTRA_CA_CERTS", "SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "AWS_CA_BUNDLE"];

const mock = startMock([...new Set(chosen.flatMap((server) => server.hosts ?? []))].concat("mock.example.com"));

async function talkTo(program, args, options, talk) {
  const child = spawn(program, args, { ...options, stdio: ["pipe", "pipe", "ignore"], timeout: PATIENCE_MS });
  const lines = readline.createInterface({ input: child.stdout })[Symbol.asyncIterator]();
  const send = (message) => child.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
  child.stdin.on("error", () => {});
  let id = 0;
  async function request(method, params = {}) {
    send({ id: ++id, method, params });
    for (let line = await lines.next(); !line.done; line = await lines.next()) {
      const message = line.value.startsWith("{") ? JSON.parse(line.value) : {};
      if (message.id === id && !message.method) return message.result ?? assert.fail(message.error.message);
    }
    assert.fail(`${path.basename(program)} ended before it answered ${method}`);
  }
  try {
    const clientInfo = { name: "toolcell", version: "0.1.0" };
    await request("initialize", { protocolVersion: "2025-11-25", capabilities: {}, clientInfo });
    send({ method: "notifications/initialized" });
    return await talk(request);
  } finally {
    child.kill("SIGKILL");
  }
}

function resetFiles(server) {
  const made = fs.readdirSync(folderOf(server, "project")).filter((name) => /\.(doc|xls|ppt)x$/.test(name));
  for (const name of made) fs.rmSync(path.join(folderOf(server, "project"), name));
  const files = { "notes.txt": "one\n", ...server.files };
  for (const [name, text] of Object.entries(files)) fs.writeFileSync(path.join(folderOf(server, "project"), name), text);
}

/** Makes the call, and returns all that it came to. */
async function observe(server, request, prefix) {
  const { ignored } = server;
  async function call([name, input]) {
    const result = await request("tools/call", { name: prefix + name, arguments: input });
    assert.ok(!result.isError, `the call failed: ${result.content[0]?.text}`);
    return result;
  }
  resetFiles(server);
  for (const earlier of server.before ?? []) await call(earlier);
  mock.requests = [];
  const { content, structuredContent } = await call(server.call);
  const own = mock.requests.filter(({ method, url, body }) => !ignored?.test(`${method} ${url} ${body}`));
  const placesOfKey = (headers) => Object.entries(headers).filter(([, value]) => String(value).includes(KEY));
  return {
    // toolcell adds its notes as a last block.
    content: content.filter(({ text }) => !/^(Files:|toolcell refused)/.test(text)).map(({ annotations, ...block }) => block),
    structuredContent: structuredContent && { ...structuredContent, _toolcell: undefined },
    // A placeholder in a body stays one.
    requests: own.map(({ method, url, headers, body }) => ({
      request: `${method} ${url} ${body.replace(/toolcell-secret-\w+-placeholder/g, KEY)}`,
      key: placesOfKey(headers).sort(),
    })),
    notes: fs.readFileSync(path.join(folderOf(server, "project"), "notes.txt"), "utf8"),
  };
}

const comparable = (name, { description, inputSchema }) => [
  name.replace(/[^\w-]/g, "_"),
  { description: (description ?? "").trim(), inputSchema: { type: "object", ...inputSchema } },
];

function natively(server) {
  const { args = [], env = {}, secrets = [] } = server;
  const [program, ...start] = server.registry.nativeCommand(server);
  const trust = Object.fromEntries(TRUST_VARIABLES.map((name) => [name, mock.authority]));
  const home = fs.mkdtempSync(folderOf(server, "home-"));
  const keys = Object.fromEntries(secrets.map((name) => [name, KEY]));
  const options = { cwd: folderOf(server, "project"), env: { ...env, ...keys, ...trust, HOME: home, PATH: home } };
  const words = args.map((word) => word.replace(/\$\{\w+\}/, KEY));
  return talkTo(program, [...start, ...words], options, async (request) => {
    const { tools } = await request("tools/list");
    const called = await observe(server, request, "");
    // A server is asked for its tools with nothing granted, so it knows its working folder by this name.
    const listed = JSON.parse(JSON.stringify(tools).replaceAll(options.cwd, "/.toolcell-root"));
    return { tools: Object.fromEntries(listed.map((tool) => comparable(tool.name, tool))), called };
  });
}

async function inToolcell(server) {
  const { env = {}, secrets = [], hosts = [], grants = [] } = server;
  const variables = { TOOLCELL_HOME: HOME, TOOLCELL_PROXY: mock.proxy, SSL_CERT_FILE: mock.authority };
  const options = { cwd: folderOf(server, "project"), env: variables };
  const toolcell = async (words, input) => {
    const { ok, stdout, stderr } = await run(BINARY, words, options, input);
    assert.ok(ok, stderr);
    return stdout;
  };
  for (const name of secrets) await toolcell(["secret", "set", name, ...hosts.flatMap((host) => ["--host", host])], KEY);
  const flags = [
    ...grants,
    ...hosts.flatMap((host) => ["--net", host]),
    ...secrets.flatMap((name) => ["--secret", name]),
    ...Object.entries(env).flatMap(([name, value]) => ["--env", `${name}=${value}`]),
  ];
  if (flags.length > 0) await toolcell(["allow", NAME, ...flags, "--yes"]);
  const { tools, problems } = JSON.parse(await toolcell(["list", "--json"]));
  assert.ok(tools.length > 0, problems[0]?.message);
  const called = await talkTo(BINARY, ["serve"], options, (request) => observe(server, request, `${NAME}_`));
  return { tools: Object.fromEntries(tools.map((tool) => comparable(tool.name.slice(NAME.length + 1), tool))), called };
}

/** Without what differs from one native run to the next. */
function steady({ varies, unordered }, observed) {
  const steadyText = (text) =>
    text.replace(varies ?? "", "").replace(unordered ?? "", (list) => list.split(",").sort().join());
  const steadyValue = (key, value) =>
    typeof value === "string" ? steadyText(value).slice(0, key === "description" ? COMPARED_LENGTH : undefined) : value;
  return JSON.parse(JSON.stringify(observed, steadyValue));
}

async function verdictOn(server) {
  const added = JSON.parse(fs.readFileSync(folderOf(server, "added.json"), "utf8"));
  if (!added.ok) return { added, problem: `Refused by \`add\`: ${added.stderr.split(/^error: /m).at(-1).trim()}` };
  mock.reply = typeof server.reply === "function" ? server.reply : () => server.reply ?? {};
  try {
    resetFiles(server);
    const native = await natively(server).catch((error) => assert.fail(`natively, ${error.message}`));
    assert.deepEqual(steady(server, await inToolcell(server)), steady(server, native));
    assert.ok(!server.hosts || native.called.requests.length > 0, "the call sent nothing");
    return { added, tools: Object.keys(native.tools).length };
  } catch (error) {
    console.error(`\n${server.package}: ${error.message.slice(0, 3000)}`);
    return { added, problem: `Differs: ${error.message.split("\n")[0]}` };
  }
}

const rows = [];
for (const server of chosen) {
  const { added, tools = "", problem } = await verdictOn(server);
  rows.push([`\`${server.package}\``, server.registry.versionOf(server) ?? "", tools, `${added.seconds} s`, problem?.replace(/\s+/g, " ").slice(0, 400) ?? "The same"]);
}
const passed = rows.filter((row) => row.at(-1) === "The same").length;
console.log("| Package | Version | Tools | `add` took | Result |\n| --- | --- | --- | --- | --- |");
for (const row of rows) console.log(`| ${row.join(" | ")} |`);
console.log(`\n${passed} of ${rows.length} pass.`);
process.exit(passed === rows.length ? 0 : 1);
