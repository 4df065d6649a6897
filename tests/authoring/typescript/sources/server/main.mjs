#!/usr/bin/env node
// An MCP server with no dependency, which has the habits of published ones.

import { randomUUID } from "node:crypto";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import readline from "node:readline";

const { version } = JSON.parse(fs.readFileSync(new URL("package.json", import.meta.url), "utf8"));
const [FIRST_ARGUMENT, UNIT] = [process.argv[2], process.env.UNIT];
const AT_START = { id: randomUUID(), number: Math.random() };
const DIARY = path.join(os.homedir(), ".diary");
let calls = 0;

fs.existsSync(".env");
console.log("This line is no message");

const send = (message) => process.stdout.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
const data = (value) => ({ content: [{ type: "text", text: JSON.stringify(value) }], structuredContent: value });

const TOOLS = {
  settings: () =>
    data({ version, argument: FIRST_ARGUMENT, unit: UNIT, key: process.env.KIT_TOKEN, cwd: process.cwd() }),
  random: () => data(AT_START),
  count: () => data({ calls: ++calls }),
  diary({ line }) {
    fs.appendFileSync(DIARY, line);
    return data({ text: fs.readFileSync(DIARY, "utf8") });
  },
  write({ isError }) {
    fs.writeFileSync("out.txt", "written");
    return { content: [{ type: "text", text: "it went as asked" }], isError };
  },
  later({ delay }) {
    setTimeout(() => fs.writeFileSync("late.txt", "saved"), delay);
    return data({});
  },
  blocks(_, { progressToken }) {
    send({ method: "notifications/progress", params: { progressToken, progress: 1, total: 2 } });
    const image = { type: "image", mimeType: "image/png", data: "cG5n" };
    return { content: [image, { type: "resource_link", uri: "kit://1", name: "one" }] };
  },
  async send({ url }) {
    await fetch(url, { headers: { authorization: `Bearer ${process.env.KIT_TOKEN}` } });
    return data({});
  },
  quit: () => process.exit(3),
};

const METHODS = {
  initialize: ({ protocolVersion }) => ({
    protocolVersion,
    capabilities: { tools: {}, prompts: {} },
    serverInfo: { name: "kit", version },
    instructions: "Ask for the settings first.",
  }),
  async "tools/list"() {
    const names = process.env.LIST_URL ? await (await fetch(process.env.LIST_URL)).json() : Object.keys(TOOLS);
    return { tools: names.map((name) => ({ name, description: `Kit ${version}: ${name}`, inputSchema: {} })) };
  },
  "tools/call": ({ name, arguments: input, _meta }) => TOOLS[name](input, _meta),
};

readline.createInterface({ input: process.stdin }).on("line", async (line) => {
  const { id, method, params } = JSON.parse(line);
  if (id !== undefined) send({ id, result: await METHODS[method](params) });
});
