import { mutable } from "./exports.ts";
import * as self from "./stream-web.ts";

export const {
  ByteLengthQueuingStrategy,
  CompressionStream,
  CountQueuingStrategy,
  DecompressionStream,
  ReadableStream,
  TextDecoderStream,
  TextEncoderStream,
  TransformStream,
  WritableStream,
} = globalThis;

export default /* @__PURE__ */ mutable(self);
