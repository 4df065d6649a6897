// Stands in for the package `undici`, which needs sockets and WebAssembly.

import { GLOBAL_DISPATCHER } from "../web/dispatchers.ts";
import { mutable, refusal } from "./exports.ts";
import { HOST_CONNECTS } from "./http/connection.ts";
import { Agent, type Dispatcher } from "./undici/dispatchers.ts";
import * as self from "./undici.ts";

export { MessageEvent } from "../web/messages.ts";
export { Agent, Client, Dispatcher, EnvHttpProxyAgent, Pool } from "./undici/dispatchers.ts";
export * as errors from "./undici/errors.ts";
export { request } from "./undici/request.ts";

// These are taken now, since programs replace the globals with undici's.
export const { fetch, File, FormData, Headers, Request, Response } = globalThis;

/** It would make undici's classes the global ones, which they are. */
export function install(): void {}

export function setGlobalDispatcher(dispatcher: Dispatcher): void {
  Object(globalThis)[GLOBAL_DISPATCHER] = dispatcher;
}

export function getGlobalDispatcher(): Dispatcher {
  Object(globalThis)[GLOBAL_DISPATCHER] ??= new Agent();
  return Object(globalThis)[GLOBAL_DISPATCHER];
}

const refused = (name: string) => refusal(name, "undici", HOST_CONNECTS);

export const BalancedPool = refused("BalancedPool");
export const buildConnector = refused("buildConnector");
export const connect = refused("connect");
export const DecoratorHandler = refused("DecoratorHandler");
export const EventSource = refused("EventSource");
export const MockAgent = refused("MockAgent");
export const pipeline = refused("pipeline");
export const ProxyAgent = refused("ProxyAgent");
export const RetryAgent = refused("RetryAgent");
export const RetryHandler = refused("RetryHandler");
export const Socks5ProxyAgent = refused("Socks5ProxyAgent");
export const stream = refused("stream");
export const upgrade = refused("upgrade");
export const WebSocket = refused("WebSocket");
export const interceptors = Object.fromEntries(
  ["cache", "decompress", "dns", "dump", "redirect", "responseError", "retry"].map((name) => [
    name,
    refused(`interceptors.${name}`),
  ]),
);

export default /* @__PURE__ */ mutable(self);
