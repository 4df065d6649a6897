// Programs often make a server that they start only on request, so only `listen` fails.

import { defer } from "../../web/timers.ts";
import { coded, unsupported } from "../errors.ts";
import { EventEmitter } from "../events.ts";

export class Server extends EventEmitter {
  readonly listening = false;

  constructor(...args: unknown[]) {
    super();
    const listener = args.at(-1);
    if (typeof listener === "function") this.on("request", listener as () => void);
  }

  listen(): never {
    throw unsupported("`listen` of an HTTP server", "a tool cannot accept connections");
  }

  address(): null {
    return null;
  }

  close(done?: (error: Error) => void): this {
    if (done) this.once("close", () => done(coded(new Error("Server is not running."), "ERR_SERVER_NOT_RUNNING")));
    defer(() => this.emit("close"));
    return this;
  }
}

export const createServer = (...args: unknown[]): Server => new Server(...args);
