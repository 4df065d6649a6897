// node:util. Formatting is Node's own code, and most of the rest is the `util` package.

import { isDeepStrictEqual } from "assert/build/internal/util/comparisons.js";
import util from "util/util.js";
import { invalidType } from "./errors.ts";
import { mutable } from "./exports.ts";
import * as self from "./util.ts";

const CUSTOM = Symbol.for("nodejs.util.promisify.custom");

export const { callbackify, debuglog, deprecate, inherits } = util;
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
export { MIMEParams, MIMEType } from "./util/mime.ts";
export { parseArgs } from "./util/parse-args.ts";
export { styleText } from "./util/style-text.ts";
export { default as types } from "./util-types.ts";
export const _extend = Object.assign;
export const { TextDecoder, TextEncoder } = globalThis;
export { isDeepStrictEqual };

/** The package's own looks for another symbol. */
export function promisify(original: (...args: unknown[]) => void): (...args: unknown[]) => Promise<unknown> {
  if (typeof original !== "function") throw invalidType('The "original" argument must be of type function');
  if (Object(original)[CUSTOM]) return Object(original)[CUSTOM];
  function promised(this: unknown, ...args: unknown[]): Promise<unknown> {
    return new Promise((resolve, reject) => {
      original.call(this, ...args, (error: unknown, value: unknown) => (error ? reject(error) : resolve(value)));
    });
  }
  return Object.defineProperties(promised, { name: { value: original.name }, [CUSTOM]: { value: promised } });
}
promisify.custom = CUSTOM;

export const toUSVString = (text: unknown): string => Object(String(text)).toWellFormed();

export function aborted(signal: AbortSignal): Promise<unknown> {
  if (signal.aborted) return Promise.resolve();
  return new Promise((resolve) => signal.addEventListener("abort", resolve, { once: true }));
}

export default /* @__PURE__ */ mutable(self);
