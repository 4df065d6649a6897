// The context of the running code, for `AsyncLocalStorage`.
//
// Timers, ticks and `then` carry the context to their callbacks. The engine resumes after an `await`
// without a sign, so there the context is worked out from the scopes that are still open. A bundle in
// which each `await` has become a `then` needs none of that.

export interface Context {
  readonly stores: ReadonlyMap<object, unknown>;
  /** Whether `stores` may lack some, since the context or one above it could not be worked out. */
  readonly isPartial: boolean;
  readonly parent?: Context;
}

// biome-ignore lint/suspicious/noExplicitAny: a callback may take any arguments
type Callback = (...args: any[]) => unknown;

const ROOT: Context = { stores: new Map(), isPartial: false };
const UNKNOWN: Context = { stores: new Map(), isPartial: true };

const nativeThen = Promise.prototype.then;

/** Whether the builder has rewritten each `await`, which leaves no async function. */
export const followsAwait = (async () => {}).constructor === Function;

let isTracking = false;
let running: Context | undefined;
/** The scopes whose callback gave a promise that has not settled. */
const open = new Set<Context>();

function isWithin(inner: Context | undefined, outer: Context): boolean {
  return inner !== undefined && (inner === outer || isWithin(inner.parent, outer));
}

export function currentContext(): Context {
  if (running) return running;
  if (open.size === 0) return ROOT;
  const scopes = [...open];
  return scopes.find((inner) => scopes.every((outer) => isWithin(inner, outer))) ?? UNKNOWN;
}

/** Sets the context for the rest of the running code. */
export function enterContext(context: Context): void {
  // Nothing else would end a context that no callback began.
  if (!running)
    nativeThen.call(Promise.resolve(), () => {
      running = undefined;
    });
  running = context;
}

function runInContext<T>(context: Context, work: () => T): T {
  const before = running;
  running = context;
  try {
    return work();
  } finally {
    running = before;
  }
}

/** The current context, but with `value` in the store of `owner`. */
export function contextWith(owner: object, value: unknown): Context {
  const parent = currentContext();
  return { parent, stores: new Map(parent.stores).set(owner, value), isPartial: parent.isPartial };
}

export function runScope<T>(context: Context, work: () => T): T {
  if (followsAwait) return runInContext(context, work);
  // The caller goes on in its own context, although the new scope is then open.
  enterContext(currentContext());
  const result = runInContext(context, work);
  if (!(result instanceof Promise)) return result;
  open.add(context);
  const onResult = (value: unknown): unknown => {
    open.delete(context);
    return value;
  };
  const onError = (error: unknown): never => {
    open.delete(context);
    throw error;
  };
  // The caller gets the derived promise, so that a rejection which it ignores is still unhandled.
  return nativeThen.call(result, onResult, onError) as T;
}

/** Makes `callback` run in the context that is current now. */
export function bindToContext<T extends Callback>(callback: T): T {
  if (!isTracking || typeof callback !== "function") return callback;
  const context = currentContext();
  return function (this: unknown, ...args: unknown[]) {
    return runInContext(context, () => callback.apply(this, args));
  } as T;
}

/** Slows every `then`, so it waits for the first `AsyncLocalStorage`. */
export function startTracking(): void {
  if (isTracking) return;
  isTracking = true;
  // biome-ignore lint/suspicious/noThenProperty: this is the promise's own method
  Object(Promise.prototype).then = function then(this: Promise<unknown>, onResult: Callback, onError: Callback) {
    return nativeThen.call(this, bindToContext(onResult), bindToContext(onError));
  };
}
