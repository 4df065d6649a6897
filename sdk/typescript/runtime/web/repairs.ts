// Mends the places where the engine's web APIs differ from the standard.

const BODY_MEMBERS = ["body", "bodyUsed", "arrayBuffer", "blob", "formData", "json", "text"] as const;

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

async function* chunks(this: ReadableStream): AsyncGenerator<unknown> {
  const reader = this.getReader();
  try {
    for (let next = await reader.read(); !next.done; next = await reader.read()) yield next.value;
  } finally {
    reader.releaseLock();
  }
}

export function repairWebApis(): void {
  Response.prototype.clone ??= clone;
  Response.prototype.bytes ??= async function (this: Response) {
    return new Uint8Array(await this.arrayBuffer());
  };
  Object(ReadableStream.prototype)[Symbol.asyncIterator] ??= chunks;
  // The engine's own leaves an exception pending without throwing it, which traps later.
  AbortSignal.prototype.throwIfAborted = function (this: AbortSignal) {
    if (this.aborted) throw this.reason;
  };
}
