// The asynchronous forms of functions whose work is done at once.

import { defer } from "../web/timers.ts";

export const withCallback =
  (work: (...args: never[]) => unknown) =>
  (...args: unknown[]): void => {
    const callback = args.pop() as () => void;
    if (typeof callback !== "function") throw new TypeError("the last argument must be a callback");
    try {
      const result = work(...(args as never[]));
      if (result instanceof Promise)
        result.then(
          (value) => defer(callback, null, value),
          (error) => defer(callback, error),
        );
      else defer(callback, null, result);
    } catch (error) {
      defer(callback, error);
    }
  };

export const promised =
  <A extends unknown[], T>(work: (...args: A) => T) =>
  async (...args: A): Promise<T> =>
    work(...args);
