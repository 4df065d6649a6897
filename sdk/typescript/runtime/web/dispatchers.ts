// What `fetch` makes of an undici dispatcher: the one that it is given, or else the global one.

import { unsupported } from "../node/errors.ts";
import { timers } from "./timers.ts";

export const GLOBAL_DISPATCHER = Symbol.for("undici.globalDispatcher.1");

/** The method by which a dispatcher of node/undici.ts gives its settings, or refuses them. */
export const SETTINGS = Symbol("settings");

export interface Settings {
  headersTimeout?: number;
  bodyTimeout?: number;
}

/** A request, as undici describes it to a dispatcher. */
export interface Dispatched {
  origin: string;
  path: string;
  method: string;
  headers: Record<string, string>;
}

export function dispatcherSettings(
  given: unknown,
  url: URL,
  method: string,
  headers: Iterable<[string, string]>,
): Settings {
  const dispatcher = Object(given ?? Object(globalThis)[GLOBAL_DISPATCHER]);
  if (SETTINGS in dispatcher) {
    const path = url.pathname + url.search;
    const request: Dispatched = { origin: url.origin, path, method, headers: Object.fromEntries(headers) };
    return dispatcher[SETTINGS](request);
  }
  // A copy of undici that a package has bundled makes a plain agent the global one as it loads.
  const isDefault = !given && !/Proxy|Mock/.test(dispatcher.constructor.name);
  if (isDefault) return {};
  throw unsupported(`the dispatcher ${dispatcher.constructor.name}`, "the host makes the connection");
}

export class HeadersTimeoutError extends Error {
  override readonly name = "HeadersTimeoutError";
  override readonly message = "Headers Timeout Error";
  readonly code = "UND_ERR_HEADERS_TIMEOUT";
}

export function withHeadersTimeout(response: Promise<Response>, milliseconds?: number): Promise<Response> {
  if (!milliseconds) return response;
  return new Promise((resolve, reject) => {
    const timer = timers.setTimeout(() => reject(new HeadersTimeoutError()), milliseconds);
    response.then(resolve, reject).finally(() => timer.close());
  });
}
