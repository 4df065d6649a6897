// The client half of node:https.

import { Agent } from "./http/agent.ts";
import { type ClientRequest, requestBy } from "./http/request.ts";

export const globalAgent = Agent.call(undefined);
export const request = (...args: unknown[]): ClientRequest => requestBy("https:", args);
export const get = (...args: unknown[]): ClientRequest => request(...args).end();
export { Agent };

export default { Agent, get, globalAgent, request };
