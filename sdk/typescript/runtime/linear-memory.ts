// The instance's own memory, which the engine shows to no script.

import { getEnvironment } from "wasi:cli/environment@0.2.12";
import { touch } from "./freshness.ts";

/** The bindings' functions belong to a realm of their own, which can see it. A survey has no bindings. */
export function linearMemory(): { buffer: ArrayBuffer } {
  const find = getEnvironment.constructor("return typeof $memory === 'object' ? $memory : undefined");
  return find() ?? { buffer: new ArrayBuffer(0) };
}

export function bytesInUse(): number {
  touch("the memory's size");
  return linearMemory().buffer.byteLength;
}
