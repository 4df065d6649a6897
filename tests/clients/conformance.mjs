// Runs the official conformance suite against a server, through a proxy that adds the bearer token,
// because the suite cannot send headers. Usage: node conformance.mjs ADDRESS TOKEN REVISION
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createServer, request } from "node:http";
import { fileURLToPath } from "node:url";

const [address, token, revision] = process.argv.slice(2);
const beside = (path) => fileURLToPath(new URL(path, import.meta.url));

const proxy = createServer((incoming, outgoing) => {
  const headers = [...incoming.rawHeaders, "Authorization", `Bearer ${token}`];
  const upstream = request(`http://${address}${incoming.url}`, { method: incoming.method, headers }, (response) => {
    outgoing.writeHead(response.statusCode, response.headers).flushHeaders();
    response.pipe(outgoing);
  });
  upstream.on("error", () => outgoing.destroy());
  outgoing.on("close", () => upstream.destroy());
  incoming.pipe(upstream);
});
await once(proxy.listen(0, "127.0.0.1"), "listening");

const suite = spawn(
  process.execPath,
  [
    beside("node_modules/.bin/conformance"),
    "server",
    `--url=http://127.0.0.1:${proxy.address().port}/mcp`,
    `--requirements=${revision}`,
    `--expected-failures=${beside(`expected-failures-${revision}.yml`)}`,
  ],
  { stdio: "inherit" },
);
const [status] = await once(suite, "exit");
process.exit(status ?? 1);
