// undici's dispatchers. The host pools connections, so these only hold settings.

import { type Dispatched, SETTINGS, type Settings } from "../../web/dispatchers.ts";
import { unsupported } from "../errors.ts";
import { EventEmitter } from "../events.ts";
import { refuseOptions } from "../exports.ts";
import { HOST_CONNECTS, refuseConnectionOptions } from "../http/connection.ts";
import { env } from "../process.ts";
import { type Options as RequestOptions, request } from "./request.ts";

interface Options extends Settings {
  connect?: object;
  httpProxy?: string;
  httpsProxy?: string;
}

const PROXY_VARIABLES = ["http_proxy", "HTTP_PROXY", "https_proxy", "HTTPS_PROXY"];

/** Stands in for a request's handler, to see where a subclass's `dispatch` passes it. */
class Probe {
  reached?: Dispatcher;
  request?: unknown;
}

export class Dispatcher extends EventEmitter {
  closed = false;
  destroyed = false;
  readonly #options: Options;
  readonly #origin?: string | URL;

  constructor(options: Options = {}, origin?: string | URL) {
    super();
    this.#options = options;
    this.#origin = origin;
  }

  /** Checked for each request, since programs make dispatchers that they never use. */
  [SETTINGS](request: Dispatched): Settings {
    if (this.dispatch === Dispatcher.prototype.dispatch) return this.ownSettings();
    // A subclass may choose another dispatcher for the request, as long as it changes nothing.
    const [before, probe] = [JSON.stringify(request), new Probe()];
    this.dispatch(request, probe);
    if (!probe.reached || JSON.stringify(probe.request) !== before)
      throw unsupported("a dispatcher that changes or sends requests by itself", HOST_CONNECTS);
    return probe.reached.ownSettings();
  }

  ownSettings(): Settings {
    const { connect } = this.#options;
    if (typeof connect === "function") throw unsupported("a dispatcher that connects by itself", HOST_CONNECTS);
    refuseOptions(this.#options, ["factory", "interceptors", "httpProxy", "httpsProxy"], HOST_CONNECTS);
    refuseConnectionOptions(this.#options);
    refuseConnectionOptions(connect);
    return this.#options;
  }

  request(options: RequestOptions): Promise<object> {
    return request(options.origin ?? this.#origin ?? "", { ...options, dispatcher: this });
  }

  dispatch(request: unknown, handler: unknown): boolean {
    if (!(handler instanceof Probe)) throw unsupported("`dispatch` of undici", "use `request` or `fetch`");
    Object.assign(handler, { reached: this, request });
    return true;
  }

  compose(): never {
    throw unsupported("`compose` of undici", "use `request` or `fetch`");
  }

  async close(): Promise<void> {
    this.closed = true;
  }

  async destroy(): Promise<void> {
    this.destroyed = true;
  }
}

export class Agent extends Dispatcher {}

export class Client extends Dispatcher {
  constructor(origin: string | URL, options?: Options) {
    super(options, origin);
  }
}

export class Pool extends Client {}

/** Is a plain agent while no proxy is set. */
export class EnvHttpProxyAgent extends Dispatcher {
  override ownSettings(): Settings {
    const variable = PROXY_VARIABLES.find((name) => env[name]);
    if (variable) throw unsupported(`the proxy in ${variable}`, HOST_CONNECTS);
    return super.ownSettings();
  }
}
