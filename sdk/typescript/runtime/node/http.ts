// The client half of node:http.

import { METHODS, STATUS_CODES } from "unenv/node/internal/http/constants";
import { Agent } from "./http/agent.ts";
import { ClientRequest, requestBy } from "./http/request.ts";
import { IncomingMessage } from "./http/response.ts";

export const globalAgent = Agent.call(undefined);
export const request = (...args: unknown[]): ClientRequest => requestBy("http:", args);
export const get = (...args: unknown[]): ClientRequest => request(...args).end();
export { Agent, ClientRequest, IncomingMessage, METHODS, STATUS_CODES };

export default { Agent, ClientRequest, get, globalAgent, IncomingMessage, METHODS, request, STATUS_CODES };
