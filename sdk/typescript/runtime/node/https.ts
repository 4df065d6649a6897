// The client half of node:https.

import { SecureAgent as Agent } from "./http/agent.ts";
import { type ClientRequest, requestBy } from "./http/request.ts";
import { createServer, Server } from "./http/server.ts";

export const globalAgent = Agent.call(undefined);
export const request = (...args: unknown[]): ClientRequest => requestBy("https:", args);
export const get = (...args: unknown[]): ClientRequest => request(...args).end();
export { Agent };

export default { Agent, createServer, get, globalAgent, request, Server };
