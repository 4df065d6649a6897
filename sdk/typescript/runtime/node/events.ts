// node:events, from the `events` package, which predates abort signals and `on`.

import EventEmitter from "events/events.js";
import { coded, unsupported } from "./errors.ts";

type Options = { signal?: AbortSignal };

const waitFor = EventEmitter.once;

export function abortError(signal: AbortSignal): Error {
  const error = new Error("The operation was aborted", { cause: signal.reason });
  return Object.assign(error, { name: "AbortError", code: "ABORT_ERR" });
}

export function once(emitter: EventEmitter, name: string, { signal }: Options = {}): Promise<unknown[]> {
  if (!signal) return waitFor(emitter, name);
  return new Promise((resolve, reject) => {
    if (signal.aborted) throw abortError(signal);
    signal.addEventListener("abort", () => reject(abortError(signal)));
    waitFor(emitter, name).then(resolve, reject);
  });
}

export function on(
  emitter: EventEmitter,
  name: string,
  { signal, close = [] }: Options & { close?: string[] } = {},
): AsyncGenerator<unknown[]> {
  const queue: unknown[][] = [];
  let end: { error?: unknown } | undefined;
  let wake = () => {};
  const listeners: [string, (...args: unknown[]) => void][] = [];
  const stop = (error?: unknown) => {
    for (const [event, listener] of listeners) emitter.off(event, listener);
    end ??= { error };
    wake();
  };
  const add = (...args: unknown[]) => {
    queue.push(args);
    wake();
  };
  listeners.push([name, add], ["error", stop]);
  for (const event of close) listeners.push([event, () => stop()]);
  // The listeners are added at once, which a generator's body would put off until it is iterated.
  for (const [event, listener] of listeners) emitter.on(event, listener);
  if (signal?.aborted) throw abortError(signal);
  signal?.addEventListener("abort", () => stop(abortError(signal)));

  async function* drain() {
    try {
      while (queue.length > 0 || !end) {
        if (queue.length > 0) yield* queue.splice(0);
        else
          await new Promise<void>((resolve) => {
            wake = resolve;
          });
      }
      if (end.error) throw end.error;
    } finally {
      stop();
    }
  }
  return drain();
}

/** An event target has no limit to raise. */
export function setMaxListeners(count: number, ...targets: (EventEmitter | EventTarget)[]): void {
  if (targets.length === 0) EventEmitter.defaultMaxListeners = count;
  for (const target of targets) if (target instanceof EventEmitter) target.setMaxListeners(count);
}

export function getEventListeners(emitter: EventEmitter, name: string): unknown[] {
  if (typeof emitter.listeners !== "function") throw unsupported("`getEventListeners` of an EventTarget");
  return emitter.listeners(name);
}

export const getMaxListeners = (emitter: EventEmitter): number =>
  emitter.getMaxListeners?.() ?? EventEmitter.defaultMaxListeners;

export function addAbortListener(signal: AbortSignal, listener: () => void): object {
  if (signal.aborted) queueMicrotask(listener);
  else signal.addEventListener("abort", listener, { once: true });
  return { [Object(Symbol).dispose]: () => signal.removeEventListener("abort", listener) };
}

export const errorMonitor = Symbol("events.errorMonitor");

const { emit } = EventEmitter.prototype;
EventEmitter.prototype.emit = function (this: EventEmitter, name: string | symbol, ...args: unknown[]): boolean {
  if (name === "error") {
    emit.call(this, errorMonitor, ...args);
    const [error] = args;
    const isHeard = EventEmitter.prototype.listenerCount.call(this, name) > 0;
    if (!isHeard && !(error instanceof Error))
      throw coded(
        Object.assign(new Error(`Unhandled error. (${String(error)})`), { context: error }),
        "ERR_UNHANDLED_ERROR",
      );
  }
  return emit.call(this, name, ...args);
};

export { EventEmitter };
export default Object.assign(EventEmitter, {
  addAbortListener,
  errorMonitor,
  getEventListeners,
  getMaxListeners,
  on,
  once,
  setMaxListeners,
});
