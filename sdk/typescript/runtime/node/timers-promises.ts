import { timers } from "../web/timers.ts";

export function setTimeout<T>(
  delay?: number,
  value?: T,
  { signal }: { signal?: AbortSignal } = {},
): Promise<T | undefined> {
  return new Promise((resolve, reject) => {
    signal?.throwIfAborted();
    const timer = timers.setTimeout(() => resolve(value), delay);
    signal?.addEventListener("abort", () => {
      timers.clearTimeout(timer);
      reject(signal.reason);
    });
  });
}

export const setImmediate = <T>(value?: T) => setTimeout(0, value);

export * as default from "./timers-promises.ts";
