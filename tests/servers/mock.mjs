// Stands in for every host that the servers talk to. It runs in namespaces of its own.

import { execFileSync } from "node:child_process";
import fs from "node:fs";
import http from "node:http";
import https from "node:https";
import net from "node:net";
import path from "node:path";
import { WORK } from "./support.mjs";

const PROXY_PORT = 3128;

function makeCertificates(hosts) {
  const openssl = (...words) => execFileSync("openssl", words, { cwd: WORK, stdio: "ignore" });
  const request = (name) => ["req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", `/CN=${name}`];
  const files = (name) => ["-keyout", `${name}.key`, "-out", `${name}.pem`];
  openssl(...request("authority"), ...files("authority"), "-addext", "keyUsage=keyCertSign");
  openssl(
    ...[...request("mock"), ...files("mock"), "-CA", "authority.pem", "-CAkey", "authority.key"],
    ...["-addext", "basicConstraints=CA:FALSE"],
    ...["-addext", `subjectAltName=${hosts.map((host) => `DNS:${host}`).join(",")}`],
  );
  const [key, cert] = ["mock.key", "mock.pem"].map((file) => fs.readFileSync(path.join(WORK, file)));
  return { key, cert };
}

/** Node finds the mock by name. toolcell refuses a public name with a local address, so it gets a proxy. */
export function startMock(hosts) {
  execFileSync("ip", ["link", "set", "lo", "up"]);
  fs.writeFileSync(path.join(WORK, "hosts"), `127.0.0.1 localhost ${hosts.join(" ")}\n`);
  execFileSync("mount", ["--bind", path.join(WORK, "hosts"), "/etc/hosts"]);

  const mock = {
    authority: path.join(WORK, "authority.pem"),
    proxy: `http://127.0.0.1:${PROXY_PORT}`,
    /** Gives the body of the answer to a request. */
    reply: () => ({}),
    requests: [],
  };
  const answer = async (request, response) => {
    const { method, url, headers } = request;
    const body = Buffer.concat(await request.toArray()).toString();
    mock.requests.push({ method, url: `${headers.host}${url}`, headers, body });
    const reply = mock.reply({ url, body });
    if (typeof reply === "string") response.setHeader("content-type", "text/html; charset=utf-8").end(reply);
    else response.setHeader("content-type", "application/json").end(JSON.stringify(reply));
  };
  https.createServer(makeCertificates(hosts), answer).listen(443, "127.0.0.1").unref();
  const tunnel = (_, client) => {
    const upstream = net.connect(443, "127.0.0.1", () => client.write("HTTP/1.1 200 OK\r\n\r\n"));
    for (const socket of [client, upstream]) socket.on("error", () => {});
    client.pipe(upstream).pipe(client);
  };
  http.createServer().on("connect", tunnel).listen(PROXY_PORT, "127.0.0.1").unref();
  return mock;
}
