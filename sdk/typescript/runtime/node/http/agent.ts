import { EventEmitter } from "../events.ts";
import { refuseOptions } from "../exports.ts";

const CONNECTION_OPTIONS = [
  "socketPath",
  "createConnection",
  "lookup",
  "localAddress",
  "ca",
  "cert",
  "key",
  "pfx",
  "checkServerIdentity",
];
const REASON = "the host makes the connection";

export interface Agent extends EventEmitter {
  options: object;
  destroy(): void;
}

/** Only holds its options, since the host pools connections. It is no class, as old packages call it on `this`. */
export function Agent(this: Agent | undefined, options: object = {}): Agent {
  const agent: Agent = this instanceof Agent ? this : Object.create(Agent.prototype);
  agent.options = { ...options };
  return agent;
}
Object.setPrototypeOf(Agent.prototype, EventEmitter.prototype);
// It has no sockets to close.
Agent.prototype.destroy = () => {};

/** Fails for whatever would change where or how a request connects. */
export function refuseOwnConnection(options: { agent?: unknown }): void {
  const agent = Object(options.agent);
  if (agent.addRequest || agent.createConnection)
    throw new Error(`an agent that connects by itself is not supported: ${REASON}`);
  for (const settings of [options, agent.options]) {
    refuseOptions(settings, CONNECTION_OPTIONS, REASON);
    if (settings?.rejectUnauthorized === false)
      throw new Error(`\`rejectUnauthorized: false\` is not supported: ${REASON}`);
  }
}
