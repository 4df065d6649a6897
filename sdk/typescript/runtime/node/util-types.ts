// node:util/types, from the `util` package. Its `isExternal` and `isModuleNamespaceObject` throw.

import util from "util/util.js";
import { mutable } from "./exports.ts";
import * as self from "./util-types.ts";

export const {
  isAnyArrayBuffer,
  isArgumentsObject,
  isArrayBuffer,
  isArrayBufferView,
  isAsyncFunction,
  isBigInt64Array,
  isBigUint64Array,
  isBooleanObject,
  isBoxedPrimitive,
  isDataView,
  isDate,
  isExternal,
  isFloat32Array,
  isFloat64Array,
  isGeneratorFunction,
  isGeneratorObject,
  isInt8Array,
  isInt16Array,
  isInt32Array,
  isMap,
  isMapIterator,
  isModuleNamespaceObject,
  isNumberObject,
  isRegExp,
  isSet,
  isSetIterator,
  isSharedArrayBuffer,
  isStringObject,
  isSymbolObject,
  isTypedArray,
  isUint8Array,
  isUint8ClampedArray,
  isUint16Array,
  isUint32Array,
  isWeakMap,
  isWeakSet,
} = util.types;
export const { isBigIntObject } = Object(util.types);
export { isProxy } from "../proxies.ts";

/** The package's own also accepts any object with `then` and `catch`. */
export const isPromise = (value: unknown): boolean => value instanceof Promise;
export const isNativeError = (value: unknown): boolean => Object.prototype.toString.call(value) === "[object Error]";
export const isCryptoKey = (value: unknown): boolean => value instanceof CryptoKey;
export const isKeyObject = (value: unknown): boolean => Object(value)[Symbol.toStringTag] === "KeyObject";

export default /* @__PURE__ */ mutable(self);
