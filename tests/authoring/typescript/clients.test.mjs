// HTTP libraries from npm, unmodified, against a server on loopback.

import assert from "node:assert/strict";
import path from "node:path";
import { test } from "node:test";
import { gzipSync } from "node:zlib";
import { listen, Project, SOURCES } from "./support.mjs";

const project = new Project();
const host = await listen(({ url, method, headers }, response, body) => {
  if (url === "/echo") {
    const echo = { method, type: headers["content-type"], body: body.toString() };
    response.writeHead(200, { "content-type": "application/json" }).end(JSON.stringify(echo));
  } else if (url === "/gzip") response.writeHead(200, { "content-encoding": "gzip" }).end(gzipSync("unpacked"));
  else if (url === "/redirect") response.writeHead(302, { location: "/end" }).end();
  else if (url === "/end") response.end("arrived");
  else if (url !== "/hang") response.writeHead(404).end("absent");
});
const base = `http://${host}`;
const built = await project.build("clients", path.join(SOURCES, "clients"));
await project.grant("clients", "--net", host);

const CLIENTS = [
  "node-fetch 2",
  "node-fetch 3",
  "cross-fetch",
  "undici.fetch",
  "undici with a router",
  "undici.request",
  "axios",
  "got",
  "gaxios",
];
const LISTENING = /`listen` of an HTTP server is not supported/;
const REFUSALS = {
  express4: LISTENING,
  express5: LISTENING,
  hono: LISTENING,
  wsServer: LISTENING,
  ws: /`createConnection` is not supported/,
  proxy: /`ProxyAgent` of undici is not supported/,
  proxyAgent: /an agent that connects by itself is not supported/,
  ownTls: /`rejectUnauthorized: false` is not supported/,
  rerouted: /a dispatcher that changes or sends requests by itself is not supported/,
  slow: /Headers Timeout Error/,
};

test("their Node builds are taken", () => {
  assert.doesNotMatch(built.notes.join(), /browser builds/);
});

for (const name of CLIENTS) {
  test(name, async () => {
    const echo = { method: "POST", type: "application/json", body: '{"a":"é"}' };
    assert.deepEqual(await project.value("clients", { name, base }), [echo, "unpacked", "arrived", 404]);
  });
}

test("forms are sent in parts", async () => {
  for (const { type, body } of await project.value("clients", { name: "forms", base })) {
    const form = await new Response(body, { headers: { "content-type": type } }).formData();
    assert.equal(await form.get("file").text(), "text");
  }
});

for (const [name, message] of Object.entries(REFUSALS)) {
  test(`${name} loads, and fails clearly`, async () => {
    assert.match((await project.error("clients", { name, base })).message, message);
  });
}
