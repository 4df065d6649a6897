// Node's timers on top of the engine's, whose callbacks would trap if they threw.

import { touch } from "../freshness.ts";

type Callback = (...args: unknown[]) => void;

const engine = { setTimeout, setInterval, clearTimeout, queueMicrotask };

let crash: (error: unknown) => void;

/** Rejects with the first error that a callback throws, which fails the call. */
export const crashed = new Promise<never>((_, reject) => {
  crash = reject;
});

const guarded = (callback: Callback, args: unknown[]) => () => {
  try {
    callback(...args);
  } catch (error) {
    crash(error);
  }
};

class Timeout {
  readonly #id: number;

  constructor(start: "setTimeout" | "setInterval", callback: Callback, delay: number, args: unknown[]) {
    touch("a timer");
    this.#id = Number(engine[start].call(globalThis, guarded(callback, args), delay));
  }

  // No timer outlives the call, so neither has anything to do.
  ref(): this {
    return this;
  }

  unref(): this {
    return this;
  }

  [Symbol.toPrimitive](): number {
    return this.#id;
  }
}

function clear(timer?: Timeout | number | null): void {
  if (timer) engine.clearTimeout.call(globalThis, Number(timer));
}

export const timers = {
  setTimeout: (callback: Callback, delay = 0, ...args: unknown[]) => new Timeout("setTimeout", callback, delay, args),
  setInterval: (callback: Callback, delay = 0, ...args: unknown[]) => new Timeout("setInterval", callback, delay, args),
  setImmediate: (callback: Callback, ...args: unknown[]) => new Timeout("setTimeout", callback, 0, args),
  clearTimeout: clear,
  clearInterval: clear,
  clearImmediate: clear,
  queueMicrotask: (callback: Callback) => engine.queueMicrotask.call(globalThis, guarded(callback, [])),
};

/** Calls `callback` once the running code has returned. */
export function defer(callback: (...args: never[]) => void, ...args: unknown[]): void {
  timers.queueMicrotask(() => (callback as Callback)(...args));
}
