// node:util, from the `util` package, which predates some of what ordinary code uses.

import util from "util/util.js";

const CUSTOM = Symbol.for("nodejs.util.promisify.custom");

export const { callbackify, debuglog, deprecate, format, inherits, inspect, types } = util;
export const { TextDecoder, TextEncoder } = globalThis;

export function promisify(original: (...args: unknown[]) => void): (...args: unknown[]) => Promise<unknown> {
  return (
    Object(original)[CUSTOM] ??
    function (this: unknown, ...args: unknown[]) {
      return new Promise((resolve, reject) => {
        original.call(this, ...args, (error: unknown, value: unknown) => (error ? reject(error) : resolve(value)));
      });
    }
  );
}
promisify.custom = CUSTOM;

export * as default from "./util.ts";
