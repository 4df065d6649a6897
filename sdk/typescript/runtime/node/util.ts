// node:util. Formatting is Node's own code, and most of the rest is the `util` package.

import { isDeepStrictEqual } from "assert/build/internal/util/comparisons.js";
import util from "util/util.js";
import { mutable } from "./exports.ts";
import * as self from "./util.ts";

const CUSTOM = Symbol.for("nodejs.util.promisify.custom");

export const { callbackify, debuglog, deprecate, inherits, types } = util;
export const {
  isArray,
  isBoolean,
  isBuffer,
  isDate,
  isError,
  isFunction,
  isNull,
  isNullOrUndefined,
  isNumber,
  isObject,
  isRegExp,
  isString,
  isUndefined,
} = util;
export * from "./inspect.ts";
export const { TextDecoder, TextEncoder } = globalThis;
export { isDeepStrictEqual };

/** The package's own looks for another symbol. */
export function promisify(original: (...args: unknown[]) => void): (...args: unknown[]) => Promise<unknown> {
  if (typeof original !== "function") throw new TypeError('The "original" argument must be of type function');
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

export default /* @__PURE__ */ mutable(self);
