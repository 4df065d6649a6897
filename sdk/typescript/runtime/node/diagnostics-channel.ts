// node:diagnostics_channel. The runtime itself publishes nothing.

import { defer } from "../web/timers.ts";
import { invalidType } from "./errors.ts";

type Name = string | symbol;
type Subscriber = (message: unknown, name: Name) => void;
type Callable = (...args: unknown[]) => unknown;
type Store = { run(value: unknown, work: () => unknown): unknown };
type Trace = { result?: unknown; error?: unknown };

const channels = new Map<Name, Channel>();

export class Channel {
  readonly name: Name;
  #subscribers: Subscriber[] = [];
  readonly #stores = new Map<Store, (message: unknown) => unknown>();

  constructor(name: Name) {
    this.name = name;
    channels.set(name, this);
  }

  get hasSubscribers(): boolean {
    return this.#subscribers.length > 0 || this.#stores.size > 0;
  }

  subscribe(subscriber: Subscriber): void {
    if (typeof subscriber !== "function") throw invalidType('The "subscription" argument must be of type function');
    this.#subscribers = [...this.#subscribers, subscriber];
  }

  unsubscribe(subscriber: Subscriber): boolean {
    const at = this.#subscribers.indexOf(subscriber);
    if (at >= 0) this.#subscribers = this.#subscribers.toSpliced(at, 1);
    return at >= 0;
  }

  publish(message: unknown): void {
    for (const subscriber of this.#subscribers) {
      try {
        subscriber(message, this.name);
      } catch (error) {
        // It is uncaught, and not the publisher's to handle.
        defer(() => {
          throw error;
        });
      }
    }
  }

  bindStore(store: Store, transform = (message: unknown) => message): void {
    this.#stores.set(store, transform);
  }

  unbindStore(store: Store): boolean {
    return this.#stores.delete(store);
  }

  runStores(message: unknown, work: Callable, self?: unknown, ...args: unknown[]): unknown {
    let run = (): unknown => {
      this.publish(message);
      return work.apply(self, args);
    };
    for (const [store, transform] of this.#stores) {
      const inner = run;
      run = () => store.run(transform(message), inner);
    }
    return run();
  }
}

export const channel = (name: Name): Channel => channels.get(name) ?? new Channel(name);
export const hasSubscribers = (name: Name): boolean => channels.get(name)?.hasSubscribers ?? false;
export const subscribe = (name: Name, subscriber: Subscriber): void => channel(name).subscribe(subscriber);
export const unsubscribe = (name: Name, subscriber: Subscriber): boolean => channel(name).unsubscribe(subscriber);

const EVENTS = ["start", "end", "asyncStart", "asyncEnd", "error"] as const;
type ByEvent<T> = Record<(typeof EVENTS)[number], T>;

class TracingChannel {
  declare readonly start: Channel;
  declare readonly end: Channel;
  declare readonly asyncStart: Channel;
  declare readonly asyncEnd: Channel;
  declare readonly error: Channel;

  constructor(source: string | ByEvent<Channel>) {
    for (const event of EVENTS)
      this[event] = typeof source === "string" ? channel(`tracing:${source}:${event}`) : source[event];
  }

  get hasSubscribers(): boolean {
    return EVENTS.some((event) => this[event].hasSubscribers);
  }

  subscribe(subscribers: Partial<ByEvent<Subscriber>>): void {
    for (const event of EVENTS) if (subscribers[event]) this[event].subscribe(subscribers[event]);
  }

  unsubscribe(subscribers: Partial<ByEvent<Subscriber>>): boolean {
    const results = EVENTS.map((event) => !subscribers[event] || this[event].unsubscribe(subscribers[event]));
    return results.every(Boolean);
  }

  #fail(trace: Trace, error: unknown): void {
    trace.error = error;
    this.error.publish(trace);
  }

  /** Publishes around the synchronous part of a call. */
  #around(trace: Trace, work: () => unknown): unknown {
    return this.start.runStores(trace, () => {
      try {
        return work();
      } catch (error) {
        this.#fail(trace, error);
        throw error;
      } finally {
        this.end.publish(trace);
      }
    });
  }

  traceSync(work: Callable, trace: Trace = {}, self?: unknown, ...args: unknown[]): unknown {
    if (!this.hasSubscribers) return work.apply(self, args);
    return this.#around(trace, () => {
      trace.result = work.apply(self, args);
      return trace.result;
    });
  }

  tracePromise(work: Callable, trace: Trace = {}, self?: unknown, ...args: unknown[]): unknown {
    if (!this.hasSubscribers) return work.apply(self, args);
    const publishEnd = (): void => {
      this.asyncStart.publish(trace);
      this.asyncEnd.publish(trace);
    };
    const onResult = (result: unknown): unknown => {
      trace.result = result;
      publishEnd();
      return result;
    };
    const onError = (error: unknown): never => {
      this.#fail(trace, error);
      publishEnd();
      throw error;
    };
    return this.#around(trace, () => Promise.resolve(work.apply(self, args)).then(onResult, onError));
  }

  traceCallback(work: Callable, position = -1, trace: Trace = {}, self?: unknown, ...args: unknown[]): unknown {
    if (!this.hasSubscribers) return work.apply(self, args);
    const callback = args.at(position) as Callable;
    const tracing = this;
    function traced(this: unknown, ...outcome: unknown[]): unknown {
      if (outcome[0]) tracing.#fail(trace, outcome[0]);
      else trace.result = outcome[1];
      return tracing.asyncStart.runStores(trace, () => {
        try {
          return callback.apply(this, outcome);
        } finally {
          tracing.asyncEnd.publish(trace);
        }
      });
    }
    return this.#around(trace, () => work.apply(self, args.with(position, traced)));
  }
}

export const tracingChannel = (source: string | ByEvent<Channel>): TracingChannel => new TracingChannel(source);

export default { Channel, channel, hasSubscribers, subscribe, tracingChannel, unsubscribe };
