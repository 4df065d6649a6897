// What the functions of node:crypto take and give.

import type { Transform } from "node:stream";
import { asBuffer, Buffer } from "../buffer.ts";
import { KeyObject } from "./keys.ts";

export type Data = string | ArrayBuffer | ArrayBufferView | KeyObject;

export function bytesOf(data: Data, encoding?: string): Buffer {
  if (ArrayBuffer.isView(data)) return asBuffer(data);
  if (data instanceof KeyObject) return data.export() as Buffer;
  if (typeof data === "string" || data instanceof ArrayBuffer) return Buffer.from(data as string, encoding as "utf8");
  const error = new TypeError(`the data must be a string or bytes, not ${typeof data}`);
  throw Object.assign(error, { code: "ERR_INVALID_ARG_TYPE" });
}

export const encoded = (bytes: Uint8Array, encoding?: string): string | Buffer =>
  encoding && encoding !== "buffer" ? asBuffer(bytes).toString(encoding as "hex") : asBuffer(bytes);

/** Hashes and ciphers are streams in a tool that uses streams. */
export const Streamable: typeof Transform = TOOLCELL_USES_STREAMS ? require("../stream.ts").Transform : Object;
