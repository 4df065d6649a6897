// The content blocks that a `render` function returns.

import { Buffer } from "./node/buffer.ts";

type Bytes = Uint8Array | ArrayBuffer;

const base64 = (bytes: Bytes): string => Buffer.from(new Uint8Array(bytes)).toString("base64");

export const text = (text: string) => ({ type: "text" as const, text });

export const image = (mimeType: string, bytes: Bytes) => ({ type: "image" as const, mimeType, data: base64(bytes) });

export const audio = (mimeType: string, bytes: Bytes) => ({ type: "audio" as const, mimeType, data: base64(bytes) });

export const resource = (uri: string, mimeType: string, body: string | Bytes) => ({
  type: "resource" as const,
  resource: typeof body === "string" ? { uri, mimeType, text: body } : { uri, mimeType, blob: base64(body) },
});
