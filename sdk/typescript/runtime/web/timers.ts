// Node's timers on top of the engine's, whose callbacks would trap if they threw.

import { bindToContext } from "../async-context.ts";
import { touch } from "../freshness.ts";
import { invalidType } from "../node/errors.ts";
import { hasRejections, takeRejections } from "../rejections.ts";
import { reportException, reportRejections } from "../uncaught.ts";
import { addTick, runTicks } from "./ticks.ts";

// biome-ignore lint/suspicious/noExplicitAny: a callback may take any arguments
type Callback = (...args: any[]) => void;

const engine = { setTimeout, setInterval, clearTimeout, queueMicrotask };

/** The timers whose number was asked for, since `clearTimeout` takes that too. */
const numbered = new Map<number, Timeout>();

/** While it is set, each timeout that is waiting to fire is listed here, with the time at which it will. */
let tracked: Map<Timeout, number> | undefined;

export function trackTimeouts(): ReadonlyMap<unknown, number> {
  tracked = new Map();
  return tracked;
}

function runGuarded(callback: Callback, self: unknown, args: unknown[]): void {
  try {
    callback.apply(self, args);
  } catch (error) {
    reportException(error);
  }
}

class Timeout {
  readonly #start: () => number;
  #id: number;
  #isOpen = true;
  #hasRef = true;

  constructor(kind: "setTimeout" | "setInterval", callback: Callback, delay: number, args: unknown[]) {
    if (typeof callback !== "function") throw invalidType("a timer's callback must be a function");
    touch("a timer");
    const bound = bindToContext(callback);
    const fire = () => {
      tracked?.delete(this);
      // Every promise job has run before a timer fires, so no handler can come in time any more.
      if (hasRejections()) reportRejections(takeRejections());
      runGuarded(bound, this, args);
      runTicks();
    };
    this.#start = () => {
      if (kind === "setTimeout") tracked?.set(this, Date.now() + delay);
      return Number(engine[kind].call(globalThis, fire, delay));
    };
    this.#id = this.#start();
  }

  // No timer outlives the call, so the mark has no other effect.
  ref(): this {
    this.#hasRef = true;
    return this;
  }

  unref(): this {
    this.#hasRef = false;
    return this;
  }

  hasRef(): boolean {
    return this.#hasRef;
  }

  refresh(): this {
    engine.clearTimeout.call(globalThis, this.#id);
    if (this.#isOpen) this.#id = this.#start();
    return this;
  }

  close(): this {
    engine.clearTimeout.call(globalThis, this.#id);
    tracked?.delete(this);
    this.#isOpen = false;
    return this;
  }

  [Object(Symbol).dispose](): void {
    this.close();
  }

  [Symbol.toPrimitive](): number {
    numbered.set(this.#id, this);
    return this.#id;
  }
}

export type { Timeout };

function clear(timer?: Timeout | number | null): void {
  if (timer instanceof Timeout) timer.close();
  else numbered.get(Number(timer))?.close();
}

/** As in Node, a delay is at least 1 ms, so a timer fires after an immediate. */
const usable = (delay: number): number => (delay >= 1 && delay < 2 ** 31 ? delay : 1);

export const timers = {
  setTimeout: (callback: Callback, delay = 0, ...args: unknown[]) =>
    new Timeout("setTimeout", callback, usable(delay), args),
  setInterval: (callback: Callback, delay = 0, ...args: unknown[]) =>
    new Timeout("setInterval", callback, usable(delay), args),
  setImmediate: (callback: Callback, ...args: unknown[]) => new Timeout("setTimeout", callback, 0, args),
  clearTimeout: clear,
  clearInterval: clear,
  clearImmediate: clear,
  queueMicrotask(callback: Callback): void {
    const bound = bindToContext(callback);
    engine.queueMicrotask.call(globalThis, () => runGuarded(bound, undefined, []));
  },
};

const PROMISIFIED = Symbol.for("nodejs.util.promisify.custom");

Object.defineProperty(timers.setTimeout, PROMISIFIED, {
  value: (delay: number, value: unknown) => new Promise((resolve) => timers.setTimeout(resolve, delay, value)),
});
Object.defineProperty(timers.setImmediate, PROMISIFIED, {
  value: (value: unknown) => new Promise((resolve) => timers.setImmediate(resolve, value)),
});

/** Calls `callback` as `process.nextTick` does. */
export function defer(callback: (...args: never[]) => void, ...args: unknown[]): void {
  if (typeof callback !== "function") throw invalidType('The "callback" argument must be of type function');
  const bound = bindToContext(callback as Callback);
  addTick(() => runGuarded(bound, undefined, args));
}
