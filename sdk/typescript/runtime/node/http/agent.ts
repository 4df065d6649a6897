import { EventEmitter } from "../events.ts";
import { HOST_CONNECTS, refuseConnectionOptions } from "./connection.ts";
import { Socket } from "./socket.ts";

interface Options {
  host?: string;
  port?: string | number;
  timeout?: number;
  keepAlive?: boolean;
  maxSockets?: number;
  agent?: unknown;
}

export interface Agent extends EventEmitter {
  options: Options;
}

const destinationOf = ({ host, port }: Options): string => `${host}:${port}`;

/** Where each socket that an agent made was asked to lead. */
const destinations = new WeakMap<object, string>();

/** Only holds its options, since the host pools connections. It is no class, as old packages call it on `this`. */
export function Agent(this: Agent | undefined, options: Options = {}): Agent {
  const agent: Agent = this instanceof Agent ? this : Object.create(Agent.prototype);
  return Object.assign(agent, {
    options: { ...options },
    protocol: "http:",
    defaultPort: 80,
    keepAlive: options.keepAlive ?? false,
    maxSockets: options.maxSockets ?? Number.POSITIVE_INFINITY,
    requests: {},
    sockets: {},
    freeSockets: {},
  });
}
Object.setPrototypeOf(Agent.prototype, EventEmitter.prototype);
// It has no sockets to close.
Agent.prototype.destroy = () => {};
Agent.prototype.getName = destinationOf;
Agent.prototype.createConnection = (options: Options): Socket => {
  refuseConnectionOptions(options);
  const socket = new Socket();
  destinations.set(socket, destinationOf(options));
  return socket;
};

export function SecureAgent(this: Agent | undefined, options?: Options): Agent {
  const agent = Agent.call(this instanceof Agent ? this : Object.create(SecureAgent.prototype), options);
  return Object.assign(agent, { protocol: "https:", defaultPort: 443 });
}
Object.setPrototypeOf(SecureAgent.prototype, Agent.prototype);

/** A subclass may watch its connections being made, as keep-alive agents do, but not make or divert them. */
export function socketFor(request: Options): Socket {
  const agent = Object(request.agent || Agent.call(undefined));
  const ownConnection = () => new Error(`an agent that connects by itself is not supported: ${HOST_CONNECTS}`);
  if (agent.addRequest || agent.createSocket || !(agent instanceof Agent)) throw ownConnection();
  refuseConnectionOptions(request);
  const { options } = agent as Agent;
  const socket = Object(agent).createConnection({ ...request, ...options }, () => {});
  if (destinations.get(socket) !== destinationOf(request)) throw ownConnection();
  if (options.timeout) socket.setTimeout(options.timeout);
  return socket;
}
