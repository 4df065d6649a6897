// Neither the engine nor the host follows redirects. Each hop is a request of its own, which the
// host checks against the tool's grants.

import { failureCodes } from "../failure.ts";
import { touch } from "../freshness.ts";
import { responseOfDataUrl } from "./bodies.ts";
import { dispatcherSettings, withHeadersTimeout } from "./dispatchers.ts";

const MAX_REDIRECTS = 20;
const REDIRECTS = [301, 302, 303, 307, 308];
const CREDENTIALS = ["authorization", "cookie", "proxy-authorization"];
const BODY_HEADERS = ["content-type", "content-length", "content-encoding", "content-language", "content-location"];

let requests = 0;

export const hasFetched = (): boolean => requests > 0;

export function followRedirects(send: typeof fetch): typeof fetch {
  return async (resource, init) => {
    touch("the network");
    requests++;
    // An error made after an `await` would not know the author's line.
    const failure = new TypeError("fetch failed");
    const fail = (reason: string, code = "network", cause?: unknown) => {
      failureCodes.set(failure, code);
      return Object.assign(failure, { message: `fetch failed: ${reason}`, cause });
    };

    const request = new Request(resource, init);
    const signal = init?.signal ?? (resource instanceof Request ? resource.signal : undefined);
    const mode = init?.redirect ?? request.redirect ?? "follow";
    let url = new URL(request.url);
    if (url.protocol === "data:") return responseOfDataUrl(url);
    let method = request.method;
    let headers = [...request.headers];
    // Kept whole, since a 307 or 308 sends it again.
    let body = request.body ? await request.arrayBuffer() : undefined;
    const drop = (names: string[]) => headers.filter(([name]) => !names.includes(name));

    for (let hops = 0; ; hops++) {
      signal?.throwIfAborted();
      url.hash = "";
      const { headersTimeout } = dispatcherSettings(Object(init).dispatcher, url, method, headers);
      let response: Response;
      try {
        response = await withHeadersTimeout(send(url.href, { method, headers, body, signal }), headersTimeout);
      } catch (error) {
        signal?.throwIfAborted();
        throw fail(`the request to ${url.host} was refused or broke off`, "network", error);
      }
      const location = REDIRECTS.includes(response.status) ? response.headers.get("location") : null;
      if (location === null || mode === "manual") {
        return hops === 0 ? response : Object.defineProperty(response, "redirected", { value: true });
      }
      if (mode === "error") throw fail(`${url.host} redirected, and redirect is "error"`);
      if (hops === MAX_REDIRECTS) throw fail(`more than ${MAX_REDIRECTS} redirects`, "too_many_redirects");

      const next = new URL(location, url);
      if (!/^https?:$/.test(next.protocol)) throw fail(`${url.host} redirected to a ${next.protocol} address`);
      if (next.origin !== url.origin) headers = drop([...CREDENTIALS, "host"]);
      if (response.status === 303 ? method !== "HEAD" : response.status < 303 && method === "POST") {
        method = "GET";
        body = undefined;
        headers = drop(BODY_HEADERS);
      }
      url = next;
    }
  };
}
