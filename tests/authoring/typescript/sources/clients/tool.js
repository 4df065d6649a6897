// HTTP libraries, used as their own manuals show.

import http from "node:http";
import { Readable } from "node:stream";
import { serve } from "@hono/node-server";
import KeepAliveAgent from "agentkeepalive";
import axios from "axios";
import crossFetch from "cross-fetch";
import express5 from "express";
import express4 from "express4";
import MultipartForm from "form-data";
import { request as gaxios } from "gaxios";
import got from "got";
import { Hono } from "hono";
import { HttpsProxyAgent } from "https-proxy-agent";
import nodeFetch3 from "node-fetch";
import nodeFetch2 from "node-fetch2";
import * as undici from "undici";
import { WebSocket, WebSocketServer } from "ws";

const JSON_TYPE = { "content-type": "application/json" };

/** Each client gives an echo of its POST, a body that was compressed, the end of a redirect and a 404. */
async function useFetch(fetch, base, options) {
  const posted = await fetch(`${base}/echo`, { ...options, method: "POST", headers: JSON_TYPE, body: '{"a":"é"}' });
  return [
    await posted.json(),
    await (await fetch(`${base}/gzip`, options)).text(),
    await (await fetch(`${base}/redirect`, options)).text(),
    (await fetch(`${base}/missing`, options)).status,
  ];
}

class Router extends undici.Dispatcher {
  #agent = new undici.Agent();

  constructor(changes) {
    super();
    this.changes = changes;
  }

  dispatch(request, handler) {
    return this.#agent.dispatch({ ...request, ...this.changes }, handler);
  }
}

const CLIENTS = {
  "node-fetch 2": (base) => useFetch(nodeFetch2, base, { agent: new KeepAliveAgent() }),
  "node-fetch 3": (base) => useFetch(nodeFetch3, base, { signal: new AbortController().signal }),
  "cross-fetch": (base) => useFetch(crossFetch, base),
  "undici.fetch": (base) => useFetch(undici.fetch, base, { dispatcher: new undici.EnvHttpProxyAgent() }),
  "undici with a router": (base) => useFetch(undici.fetch, base, { dispatcher: new Router({}) }),
  async "undici.request"(base) {
    const pool = new undici.Pool(base, { headersTimeout: 5000 });
    const body = Readable.from(['{"a":', '"é"}']);
    const posted = await pool.request({ path: "/echo", method: "POST", headers: JSON_TYPE, body });
    return [
      await posted.body.json(),
      await (await undici.request(`${base}/gzip`)).body.text(),
      await (await undici.request(`${base}/redirect`, { maxRedirections: 5 })).body.text(),
      (await undici.request(`${base}/missing`)).statusCode,
    ];
  },
  async axios(base) {
    const client = axios.create({ baseURL: base, timeout: 5000, httpAgent: new http.Agent({ keepAlive: true }) });
    return [
      (await client.post("/echo", { a: "é" })).data,
      (await client.get("/gzip", { responseType: "arraybuffer" })).data.toString(),
      (await client.get("/redirect", { maxRedirects: 1 })).data,
      await client.get("/missing").catch((error) => error.response.status),
    ];
  },
  got: async (base) => [
    await got.post(`${base}/echo`, { json: { a: "é" }, timeout: { request: 5000 } }).json(),
    (await got(`${base}/gzip`)).body,
    await got(new URL("/redirect", base)).text(),
    await got(`${base}/missing`).catch((error) => error.response.statusCode),
  ],
  gaxios: async (base) => [
    (await gaxios({ url: `${base}/echo`, method: "POST", data: { a: "é" } })).data,
    (await gaxios({ url: `${base}/gzip`, responseType: "text" })).data,
    (await gaxios({ url: `${base}/redirect`, responseType: "text" })).data,
    await gaxios({ url: `${base}/missing` }).catch((error) => error.status),
  ],
};

const OTHERS = {
  async forms(base) {
    const classic = new MultipartForm();
    classic.append("file", Buffer.from("text"), "a.txt");
    const standard = new FormData();
    standard.append("file", new Blob(["text"]), "a.txt");
    return [
      (await axios.post(`${base}/echo`, classic)).data,
      (await axios.post(`${base}/echo`, standard)).data,
      await (await nodeFetch3(`${base}/echo`, { method: "POST", body: standard })).json(),
      await (await fetch(`${base}/echo`, { method: "POST", body: standard })).json(),
    ];
  },
  express4: () => express4().use(express4.json()).listen(0),
  express5: () => express5().use(express5.json()).listen(0),
  hono: () => serve({ fetch: new Hono().fetch, port: 0, overrideGlobalObjects: false }),
  wsServer: () => new WebSocketServer({ port: 0 }),
  ws: (base) => new WebSocket(base.replace("http", "ws")),
  proxy: (base) => new undici.ProxyAgent(base),
  proxyAgent: (base) => nodeFetch2(base, { agent: new HttpsProxyAgent(base) }),
  ownTls: (base) => fetch(base, { dispatcher: new undici.Agent({ connect: { rejectUnauthorized: false } }) }),
  rerouted: (base) => undici.fetch(base, { dispatcher: new Router({ path: "/other" }) }),
  slow: (base) => undici.request(`${base}/hang`, { headersTimeout: 20 }),
};

export const description = "Uses an HTTP library.";
export const inputSchema = { type: "object" };
export const handler = ({ name, base }) => (CLIENTS[name] ?? OTHERS[name])(base);
