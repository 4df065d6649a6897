import { timers } from "../web/timers.ts";
import { abortError } from "./events.ts";
import { mutable } from "./exports.ts";
import * as self from "./timers-promises.ts";

export function setTimeout<T>(
  delay?: number,
  value?: T,
  { signal }: { signal?: AbortSignal } = {},
): Promise<T | undefined> {
  return new Promise((resolve, reject) => {
    if (signal?.aborted) throw abortError(signal);
    const timer = timers.setTimeout(() => resolve(value), delay);
    signal?.addEventListener("abort", () => {
      timers.clearTimeout(timer);
      reject(abortError(signal));
    });
  });
}

export const setImmediate = <T>(value?: T) => setTimeout(0, value);

export default /* @__PURE__ */ mutable(self);
