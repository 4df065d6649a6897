// Drives a server with the official TypeScript client, and prints what it saw.
// Usage: node client.mjs legacy|modern COMMAND ARG...
import { readFileSync, readlinkSync } from "node:fs";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";

const O_NONBLOCK = 0o4000;

function stream(pid, fd) {
  const flags = /flags:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/fdinfo/${fd}`, "utf8"))[1];
  const kind = readlinkSync(`/proc/${pid}/fd/${fd}`).split(":")[0];
  return [kind, Number.parseInt(flags, 8) & O_NONBLOCK ? "non-blocking" : "blocking"];
}

const [era, command, ...args] = process.argv.slice(2);
const options = era === "modern" ? { versionNegotiation: { mode: "auto" } } : {};
const client = new Client({ name: "test", version: "1" }, options);
const transport = new StdioClientTransport({ command, args, env: process.env });
await client.connect(transport);

const call = async (name, input) => (await client.callTool({ name, arguments: input })).content[0].text;
const seen = {
  version: client.getNegotiatedProtocolVersion(),
  tools: (await client.listTools()).tools.map((tool) => tool.name),
  greeting: await call("greet", { name: "world" }),
  search: await call("repo_search", { pattern: "fn serve_as_\\w+", glob: "*.rs" }),
  failure: await call("greet", {}),
  stdin: stream(transport.pid, 0),
  stdout: stream(transport.pid, 1),
};
await client.close();
console.log(JSON.stringify(seen));
