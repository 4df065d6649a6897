// Mends the places where the engine's web APIs differ from the standard.

import { streamFrom } from "./bodies.ts";

const BODY_MEMBERS = ["body", "bodyUsed", "arrayBuffer", "blob", "bytes", "formData", "json", "text"] as const;

/** A response's body cannot be replaced, so after the split the original reads through a twin. */
function clone(this: Response): Response {
  if (this.bodyUsed) throw new TypeError("the response's body has already been read");
  const { status, statusText, headers, url, redirected } = this;
  const [twin, copy] = (this.body?.tee() ?? [null, null]).map(
    (body) => new Response(body, { status, statusText, headers: [...headers] }),
  );
  for (const key of BODY_MEMBERS) {
    const get = () => (typeof twin[key] === "function" ? twin[key].bind(twin) : twin[key]);
    Object.defineProperty(this, key, { get, configurable: true });
  }
  return Object.defineProperties(copy, { url: { value: url }, redirected: { value: redirected } });
}

async function* chunks(this: ReadableStream, options?: { preventCancel?: boolean }): AsyncGenerator<unknown> {
  const reader = this.getReader();
  let isLeftEarly = false;
  try {
    for (let next = await reader.read(); !next.done; next = await reader.read()) {
      isLeftEarly = true;
      yield next.value;
      isLeftEarly = false;
    }
  } finally {
    if (isLeftEarly && !options?.preventCancel) await reader.cancel();
    reader.releaseLock();
  }
}

/** The engine's own insists on a reason. */
function abortedSignal(reason?: unknown): AbortSignal {
  const controller = new AbortController();
  controller.abort(reason);
  return controller.signal;
}

/** The engine's own gives a signal that is aborted from the start. */
function anySignal(signals: Iterable<AbortSignal>): AbortSignal {
  const controller = new AbortController();
  for (const signal of signals) {
    if (signal.aborted) return abortedSignal(signal.reason);
    signal.addEventListener("abort", () => controller.abort(signal.reason));
  }
  return controller.signal;
}

/** The engine's own throws on bytes that are not UTF-8, where the standard replaces them. */
async function text(this: Body | Blob): Promise<string> {
  return new TextDecoder().decode(await this.arrayBuffer());
}

async function json(this: Body): Promise<unknown> {
  return JSON.parse(await this.text());
}

async function bytes(this: Body): Promise<Uint8Array> {
  return new Uint8Array(await this.arrayBuffer());
}

/** The engine's own leaves out the type. */
async function blob(this: Request | Response): Promise<Blob> {
  return new Blob([await this.arrayBuffer()], { type: this.headers.get("content-type")?.replaceAll("; ", ";") ?? "" });
}

function parseUrl(url: string | URL, base?: string | URL): URL | null {
  try {
    return new URL(url, base);
  } catch {
    return null;
  }
}

export function repairWebApis(): void {
  Object.assign(Response.prototype, { blob, bytes, json, text });
  Object.assign(Request.prototype, { blob, bytes, json, text });
  Blob.prototype.text = text;
  URL.parse ??= parseUrl;
  URL.canParse ??= (url, base) => parseUrl(url, base) !== null;
  Response.prototype.clone ??= clone;
  Object(ReadableStream).from ??= streamFrom;
  Object(ReadableStream.prototype)[Symbol.asyncIterator] ??= chunks;
  Object(ReadableStream.prototype).values ??= chunks;
  AbortSignal.abort = abortedSignal;
  AbortSignal.any = anySignal;
  // The engine's own leaves an exception pending without throwing it, which traps later.
  AbortSignal.prototype.throwIfAborted = function (this: AbortSignal) {
    if (this.aborted) throw this.reason;
  };
}
