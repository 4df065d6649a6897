import library from "unenv/node/querystring";
import { Buffer } from "./buffer.ts";

// The library expects the global.
globalThis.Buffer = Buffer;

const {
  decode,
  encode,
  escape: escapeText,
  parse,
  stringify,
  unescape: unescapeText,
} = library as typeof import("node:querystring");

export { decode, encode, escapeText as escape, parse, stringify, unescapeText as unescape };
export default library;
