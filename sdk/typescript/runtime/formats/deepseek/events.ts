// A plugin hears the events that it sends itself. No harness is there to send others.

import { Unsupported } from "../../failure.ts";

type Listener = (...args: unknown[]) => unknown;

/** These decide whether and how a tool runs, so a tool without them would not be the same tool. */
const POLICY = ["tools/pre-execute", "tools/execute", "tools/post-execute"];

export class Events {
  readonly #listeners = new Map<string, Listener[]>();

  /** The events that something listens to. */
  names(): string[] {
    return [...this.#listeners.keys()];
  }

  #of(event: string): Listener[] {
    return this.#listeners.get(event) ?? [];
  }

  on = (event: string, listener: Listener, options?: boolean | { prepend?: boolean }): (() => void) => {
    if (POLICY.includes(event)) throw new Unsupported(`ctx.on("${event}")`, "make the check in execute");
    const isFirst = typeof options === "object" ? options.prepend : options;
    this.#listeners.set(event, isFirst ? [listener, ...this.#of(event)] : [...this.#of(event), listener]);
    return () => {
      const others = this.#of(event).filter((other) => other !== listener);
      this.#listeners.set(event, others);
    };
  };

  emit = (event: string, ...args: unknown[]): void => {
    for (const listener of this.#of(event)) listener(...args);
  };

  /** Each listener gets a `next` that runs the rest. The last argument runs after them all. */
  waterfall = (event: string, ...args: unknown[]): unknown => {
    const last = args.pop() as Listener;
    const waiting = [...this.#of(event)];
    const next = (): unknown => (waiting.shift() ?? last)(...args, next);
    return next();
  };
}
