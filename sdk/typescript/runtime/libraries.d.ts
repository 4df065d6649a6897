// The libraries that stand in for Node's modules have Node's types.

declare module "events/events.js" {
  import EventEmitter from "node:events";
  export default EventEmitter;
}

declare module "readable-stream/lib/ours/browser.js" {
  import Stream from "node:stream";

  const library: typeof Stream;
  export default library;
}

declare module "string_decoder/lib/string_decoder.js" {
  export { StringDecoder } from "node:string_decoder";
}

declare module "util/util.js" {
  const util: typeof import("node:util");
  export default util;
}

declare module "assert/build/assert.js" {
  import assert from "node:assert";
  export default assert;
}

declare module "assert/build/internal/util/comparisons.js" {
  export function isDeepStrictEqual(first: unknown, second: unknown): boolean;
}

declare module "@frida/path" {
  import path from "node:path";
  export default path;
}
