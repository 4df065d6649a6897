// Bodies that Node takes, and that the engine would turn into text or refuse.

/** Whether it is a Node stream or a generator. */
export function isIterable(body: unknown): body is AsyncIterable<BlobPart> {
  return Symbol.asyncIterator in Object(body) && !(body instanceof ReadableStream);
}

/** `ReadableStream.from`. */
export function streamFrom<T>(source: AsyncIterable<T> | Iterable<T>): ReadableStream<T> {
  async function* each(): AsyncGenerator<T> {
    yield* source;
  }
  const chunks = each();
  const underlying: UnderlyingDefaultSource<T> = {
    async pull(controller) {
      const { done, value } = await chunks.next();
      if (done) controller.close();
      else controller.enqueue(value);
    },
    async cancel() {
      await chunks.return(undefined);
    },
  };
  return new ReadableStream(underlying, { highWaterMark: 0 });
}

async function* bytesOf(source: AsyncIterable<BlobPart>): AsyncGenerator<Uint8Array> {
  for await (const chunk of source)
    yield typeof chunk === "string" ? new TextEncoder().encode(chunk) : new Uint8Array(chunk as ArrayBuffer);
}

export const toBody = (body: unknown): unknown => (isIterable(body) ? streamFrom(bytesOf(body)) : body);

export function responseOfDataUrl(url: URL): Response {
  const [, type, base64, data] = /^([^,]*?)(; *base64)?,(.*)$/is.exec(url.pathname + url.search) ?? [];
  if (data === undefined) throw new TypeError("fetch failed: the data: URL has no comma");
  const unescaped = data.replace(/%([\da-f]{2})/gi, (_, hex) => String.fromCharCode(Number.parseInt(hex, 16)));
  const bytes = Uint8Array.from(base64 ? atob(unescaped) : unescaped, (character) => character.charCodeAt(0));
  return new Response(bytes, { statusText: "OK", headers: { "content-type": type || "text/plain;charset=US-ASCII" } });
}
