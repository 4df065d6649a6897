// `undici.request` on top of `fetch`.

import { dispatcherSettings, HeadersTimeoutError, SETTINGS, type Settings } from "../../web/dispatchers.ts";
import { Buffer } from "../buffer.ts";
import { refuseOptions } from "../exports.ts";
import { IncomingMessage } from "../http/response.ts";
import { Socket } from "../http/socket.ts";
import { stringify } from "../querystring.ts";
import { BodyTimeoutError } from "./errors.ts";

type HeaderValue = string | string[] | undefined;

export interface Options extends Settings {
  origin?: string | URL;
  path?: string;
  method?: string;
  headers?: Record<string, HeaderValue> | string[] | Iterable<[string, HeaderValue]>;
  query?: Record<string, string>;
  body?: unknown;
  signal?: AbortSignal;
  maxRedirections?: number;
  dispatcher?: unknown;
  opaque?: unknown;
}

class Body extends IncomingMessage {
  async bytes(): Promise<Uint8Array<ArrayBuffer>> {
    return new Uint8Array(Buffer.concat(await this.toArray()));
  }

  async arrayBuffer(): Promise<ArrayBuffer> {
    return (await this.bytes()).buffer;
  }

  async blob(): Promise<Blob> {
    return new Blob([await this.bytes()], { type: String(this.headers["content-type"] ?? "") });
  }

  async text(): Promise<string> {
    return new TextDecoder().decode(await this.bytes());
  }

  async json(): Promise<unknown> {
    return JSON.parse(await this.text());
  }

  async dump(): Promise<void> {
    this.destroy();
  }
}

/** A list holds pairs, or names and values in turn. */
function entriesOf(headers: Options["headers"]): [string, HeaderValue][] {
  if (!headers || !(Symbol.iterator in headers)) return Object.entries(headers ?? {});
  const items = [...headers].flat();
  return items.flatMap((name, at): [string, HeaderValue][] => (at % 2 === 0 ? [[String(name), items[at + 1]]] : []));
}

function toHeaders(given: Options["headers"]): Headers {
  const headers = new Headers();
  for (const [name, values] of entriesOf(given)) for (const value of [values ?? []].flat()) headers.append(name, value);
  return headers;
}

/** Text becomes bytes, since `fetch` would give it a content type. */
function toBody(body: unknown): BodyInit | undefined {
  return typeof body === "string" ? Buffer.from(body) : (body as BodyInit | undefined);
}

export async function request(target: string | URL, options: Options = {}): Promise<object> {
  refuseOptions(options, ["throwOnError", "onInfo", "upgrade", "responseHeaders"], "this undici stands on `fetch`");
  const url = options.path ? new URL(new URL(target).origin + options.path) : new URL(target);
  if (options.query) url.search = stringify(options.query);
  const method = options.method ?? (options.body ? "PUT" : "GET");
  const headers = toHeaders(options.headers);
  const inherited = dispatcherSettings(options.dispatcher, url, method, headers);
  const { headersTimeout = inherited.headersTimeout, bodyTimeout = inherited.bodyTimeout } = options;
  const init = {
    method,
    headers,
    body: toBody(options.body),
    signal: options.signal,
    redirect: options.maxRedirections ? "follow" : "manual",
    dispatcher: { [SETTINGS]: () => ({ headersTimeout }) },
  } as const;
  const response = await fetch(url, init).catch((error) => {
    throw error?.cause instanceof HeadersTimeoutError ? error.cause : error;
  });
  const body = new Body(response, new Socket());
  if (bodyTimeout) body.setTimeout(bodyTimeout, () => body.destroy(new BodyTimeoutError("Body Timeout Error")));
  return { statusCode: body.statusCode, headers: body.headers, trailers: {}, opaque: options.opaque ?? null, body };
}
