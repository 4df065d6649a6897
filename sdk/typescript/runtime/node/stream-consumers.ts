import { Buffer } from "./buffer.ts";

type Source = AsyncIterable<string | Uint8Array>;

export async function buffer(source: Source): Promise<Buffer> {
  const chunks: Buffer[] = [];
  for await (const chunk of source) chunks.push(Buffer.from(chunk));
  return Buffer.concat(chunks);
}

export const arrayBuffer = async (source: Source): Promise<ArrayBuffer> => new Uint8Array(await buffer(source)).buffer;
export const blob = async (source: Source): Promise<Blob> => new Blob([await arrayBuffer(source)]);
export const text = async (source: Source): Promise<string> => new TextDecoder().decode(await buffer(source));
export const json = async (source: Source): Promise<unknown> => JSON.parse(await text(source));

export default { arrayBuffer, blob, buffer, json, text };
