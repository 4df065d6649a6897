// `http.request` on top of `fetch`. The body is held until `end`, and sent whole.

import { defer } from "../../web/timers.ts";
import { Buffer } from "../buffer.ts";
import { coded } from "../errors.ts";
import { abortError } from "../events.ts";
import { Writable } from "../stream.ts";
import { urlToHttpOptions } from "../url.ts";
import { socketFor } from "./agent.ts";
import { validateHeaderName, validateHeaderValue } from "./headers.ts";
import { IncomingMessage } from "./response.ts";
import type { Socket } from "./socket.ts";

type HeaderValue = string | number | string[];

interface Options {
  protocol?: string;
  host?: string;
  hostname?: string;
  port?: string | number;
  path?: string;
  method?: string;
  headers?: Record<string, HeaderValue> | string[];
  auth?: string;
  timeout?: number;
  signal?: AbortSignal;
  agent?: unknown;
}

/** The host frames the message itself. */
const FRAMING = ["connection", "keep-alive", "transfer-encoding", "content-length", "host"];

export class ClientRequest extends Writable {
  readonly method: string;
  readonly protocol: string;
  readonly host: string;
  readonly path: string;
  readonly socket: Socket;
  res?: IncomingMessage;
  aborted = false;
  headersSent = false;
  readonly #origin: URL;
  readonly #headers = new Map<string, HeaderValue>();
  readonly #body: Buffer[] = [];
  readonly #controller = new AbortController();

  constructor(options: Options) {
    super({ autoDestroy: false });
    this.method = (options.method ?? "GET").toUpperCase();
    this.protocol = options.protocol ?? "http:";
    this.host = options.hostname || options.host || "localhost";
    this.path = options.path || "/";
    if (!this.path.startsWith("/")) throw new Error(`the path ${this.path} is for a proxy, which is not supported`);
    const host = /^[\da-f]*:[\da-f:.]*:[\da-f.]*$/i.test(this.host) ? `[${this.host}]` : this.host;
    this.#origin = new URL(`${this.protocol}//${host}${options.port ? `:${options.port}` : ""}`);
    this.socket = socketFor({ ...options, host: this.host });
    this.socket.onDestroy = (error) => this.destroy(error);

    if (options.auth) this.setHeader("authorization", `Basic ${Buffer.from(options.auth).toString("base64")}`);
    this.#addHeaders(options.headers ?? {});
    this.socket.on("timeout", () => this.emit("timeout"));
    if (options.timeout) this.setTimeout(options.timeout);
    const { signal } = options;
    if (signal?.aborted) this.destroy(abortError(signal));
    signal?.addEventListener("abort", () => this.destroy(abortError(signal)));
    defer(() => this.emit("socket", this.socket));
  }

  /** A list holds names and values in turn. */
  #addHeaders(headers: NonNullable<Options["headers"]>): void {
    if (Array.isArray(headers)) {
      const items = headers.flat();
      for (let at = 0; at < items.length; at += 2) this.appendHeader(items[at], items[at + 1]);
    } else {
      for (const [name, value] of Object.entries(headers)) this.setHeader(name, value);
    }
  }

  setHeader(name: string, value: HeaderValue): this {
    if (this.headersSent) throw coded(new Error("Cannot set headers after they are sent"), "ERR_HTTP_HEADERS_SENT");
    validateHeaderName(name);
    validateHeaderValue(name, value);
    const key = name.toLowerCase();
    if (key === "host" && new URL(`${this.protocol}//${value}`).host !== this.#origin.host) {
      throw new Error("a Host header that names another host is not supported");
    }
    this.#headers.set(key, value);
    return this;
  }

  getHeader(name: string): HeaderValue | undefined {
    return this.#headers.get(name.toLowerCase());
  }

  appendHeader(name: string, value: HeaderValue): this {
    return this.setHeader(name, [this.getHeader(name) ?? [], value].flat().map(String));
  }

  getHeaderNames(): string[] {
    return [...this.#headers.keys()];
  }

  getHeaders(): Record<string, HeaderValue> {
    return Object.fromEntries(this.#headers);
  }

  hasHeader(name: string): boolean {
    return this.#headers.has(name.toLowerCase());
  }

  removeHeader(name: string): void {
    this.#headers.delete(name.toLowerCase());
  }

  setTimeout(milliseconds: number, listener?: () => void): this {
    if (listener) this.once("timeout", listener);
    this.socket.setTimeout(milliseconds);
    return this;
  }

  /** The headers are fixed from here on, though they leave with the body. */
  flushHeaders(): void {
    this.headersSent = true;
  }

  get finished(): boolean {
    return this.writableEnded;
  }

  setNoDelay(): void {}

  setSocketKeepAlive(): void {}

  abort(): void {
    this.aborted = true;
    defer(() => this.emit("abort"));
    this.destroy();
  }

  override _write(chunk: Buffer, _: string, done: () => void): void {
    this.#body.push(chunk);
    done();
  }

  override _final(done: () => void): void {
    this.headersSent = true;
    const headers = [...this.#headers]
      .filter(([name]) => !FRAMING.includes(name))
      .map(([name, value]): [string, string] => [name, [value].flat().join(name === "cookie" ? "; " : ", ")]);
    const body = Buffer.concat(this.#body);
    fetch(this.#origin.origin + this.path, {
      method: this.method,
      headers,
      body: body.length > 0 ? body : undefined,
      redirect: "manual",
      signal: this.#controller.signal,
    }).then(
      // Deferred, so that what a listener throws is not taken for the request's failure.
      (response) => defer(() => this.#respond(response)),
      (error) => this.destroy(error),
    );
    done();
  }

  #respond(response: Response): void {
    if (this.destroyed) return;
    this.socket.noteActivity();
    this.res = Object.assign(new IncomingMessage(response, this.socket), { req: this });
    if (!this.emit("response", this.res)) this.res.resume();
  }

  override _destroy(error: Error | null, done: (error: Error | null) => void): void {
    this.socket.destroy();
    if (!this.res?.complete) {
      this.#controller.abort();
      this.res?.destroy(coded(new Error("aborted"), "ECONNRESET"));
    }
    done(error ?? (this.res ? null : coded(new Error("socket hang up"), "ECONNRESET")));
  }
}

/** Takes a URL, options and a listener, of which any may be left out. */
export function requestBy(protocol: string, args: unknown[]): ClientRequest {
  const options: Options = {};
  for (const argument of args) {
    if (typeof argument === "string" || argument instanceof URL)
      Object.assign(options, urlToHttpOptions(new URL(argument)));
    else if (typeof argument === "object") Object.assign(options, argument);
  }
  options.protocol ??= protocol;
  if (options.protocol !== protocol) {
    throw coded(
      new TypeError(`Protocol "${options.protocol}" not supported. Expected "${protocol}"`),
      "ERR_INVALID_PROTOCOL",
    );
  }
  const request = new ClientRequest(options);
  const listener = args.at(-1);
  if (typeof listener === "function") request.once("response", listener as () => void);
  return request;
}
