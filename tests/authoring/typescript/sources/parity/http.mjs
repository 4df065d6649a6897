import { once } from "node:events";
import http from "node:http";
import https from "node:https";
import { json, text } from "node:stream/consumers";
import { failuresOf } from "./errors.mjs";

const responseTo = async (request) => (await once(request, "response"))[0];

export async function post(base) {
  const request = http.request(`${base}/echo?a=1`, { method: "post", auth: "u:p", agent: new http.Agent() });
  request.setHeader("X-Mark", 1);
  request.write("é");
  const response = await responseTo(request.end("!"));
  const { statusCode, statusMessage, headers } = response;
  return [statusCode, statusMessage, headers["set-cookie"], await json(response), response.complete];
}

export async function redirect(base) {
  const { hostname, port } = new URL(base);
  const response = await new Promise((done) => http.get({ hostname, port, path: "/redirect" }, done));
  return [response.statusCode, response.headers.location, await text(response)];
}

export function timeout(base) {
  const request = http.get(`${base}/hang`, { timeout: 20 });
  request.on("timeout", () => request.destroy());
  return failuresOf(() => responseTo(request));
}

export const refusals = (base) =>
  failuresOf(
    () => responseTo(http.get(`${base}/hang`, { signal: AbortSignal.timeout(20) })),
    () => https.get(base),
    async () => text(await responseTo(http.get(`${base}/cut`))),
  );

export const latin1 = async (base) => (await fetch(`${base}/latin1`)).text();
