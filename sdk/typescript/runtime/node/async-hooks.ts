// The part of node:async_hooks that carries a context. There are no hooks, and no async ids.

import { contextWith, currentContext, runScope, startTracking } from "../async-context.ts";
import { unsupported } from "./errors.ts";

type Callable = (...args: unknown[]) => unknown;

export class AsyncResource {
  readonly #context = currentContext();

  static bind(work: Callable, _type?: string, self?: unknown): Callable {
    return new AsyncResource().bind(work, self);
  }

  runInAsyncScope(work: Callable, self?: unknown, ...args: unknown[]): unknown {
    return runScope(this.#context, () => work.apply(self, args));
  }

  bind(work: Callable, self?: unknown): Callable {
    const resource = this;
    function bound(this: unknown, ...args: unknown[]): unknown {
      return resource.runInAsyncScope(work, self ?? this, ...args);
    }
    return Object.defineProperty(bound, "length", { value: work.length });
  }

  /** It would tell the hooks, of which there can be none. */
  emitDestroy(): this {
    return this;
  }
}

export class AsyncLocalStorage<T> {
  /** Contexts keep the store under this, so a new one forgets them all. */
  #key = {};
  #isUsed = false;

  constructor() {
    startTracking();
  }

  static bind(work: Callable): Callable {
    return AsyncResource.bind(work);
  }

  static snapshot(): (work: Callable, ...args: unknown[]) => unknown {
    const resource = new AsyncResource();
    return (work, ...args) => resource.runInAsyncScope(work, undefined, ...args);
  }

  getStore(): T | undefined {
    const { stores, isPartial } = currentContext();
    if (this.#isUsed && isPartial && !stores.has(this.#key))
      throw unsupported("`getStore` after an `await` while several `run` calls overlap", "await each in turn");
    return stores.get(this.#key) as T | undefined;
  }

  run(store: T | undefined, work: Callable, ...args: unknown[]): unknown {
    this.#isUsed = true;
    return runScope(contextWith(this.#key, store), () => work(...args));
  }

  exit(work: Callable, ...args: unknown[]): unknown {
    return this.run(undefined, work, ...args);
  }

  enterWith(): never {
    throw unsupported("`enterWith` of AsyncLocalStorage", "use `run`");
  }

  disable(): void {
    this.#key = {};
    this.#isUsed = false;
  }
}

export default { AsyncLocalStorage, AsyncResource };
