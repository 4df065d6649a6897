// The client half of node:http.

import { METHODS, STATUS_CODES } from "unenv/node/internal/http/constants";
import { mutable } from "./exports.ts";
import { Agent } from "./http/agent.ts";
import { ClientRequest, requestBy } from "./http/request.ts";
import { createServer, Server } from "./http/server.ts";
import * as self from "./http.ts";

export { validateHeaderName, validateHeaderValue } from "./http/headers.ts";
export { IncomingMessage } from "./http/response.ts";
export const globalAgent = Agent.call(undefined);
export const maxHeaderSize = 16384;
export const request = (...args: unknown[]): ClientRequest => requestBy("http:", args);
export const get = (...args: unknown[]): ClientRequest => request(...args).end();
export { Agent, ClientRequest, METHODS, STATUS_CODES };

// The server is no named export, so that an author who uses it hears of it from the build.
export default { ...mutable(self), createServer, Server };
