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

export function setImmediate<T>(value?: T, { signal }: { signal?: AbortSignal } = {}): Promise<T | undefined> {
  return new Promise((resolve, reject) => {
    timers.setImmediate(() => (signal?.aborted ? reject(abortError(signal)) : resolve(value)));
  });
}

export async function* setInterval<T>(
  delay?: number,
  value?: T,
  options?: { signal?: AbortSignal },
): AsyncGenerator<T | undefined> {
  // The interval counts from one value to the next, however long the consumer takes.
  for (let due = performance.now() + (delay ?? 1); ; due += delay ?? 1)
    yield await setTimeout(due - performance.now(), value, options);
}

export const scheduler = {
  wait: (delay: number, options?: { signal?: AbortSignal }) => setTimeout(delay, undefined, options),
  yield: () => setImmediate(),
};

export default /* @__PURE__ */ mutable(self);
