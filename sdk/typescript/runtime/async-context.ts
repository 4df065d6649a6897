// The context of the running code, for `AsyncLocalStorage`.
//
// Timers, ticks and `then` carry the context to their callbacks, and so does an `await` of a promise.
// An `await` of any other value resumes without a sign, and the context is then taken to be the
// innermost open scope. While scopes overlap there is none, so no `await` is trusted.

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

const { queueMicrotask } = globalThis;
const nativeThen = Promise.prototype.then;
const nativeResolve = Promise.resolve;

let isTracking = false;
let running: Context | undefined;
/** The scopes whose callback gave a promise that has not settled. */
const open = new Set<Context>();
/** Whether one of the promise's own methods, and so no `await`, is reading its `constructor`. */
let isInMethod = false;

function callMethod(method: Callback, self: unknown, ...args: unknown[]): unknown {
  const before = isInMethod;
  isInMethod = true;
  try {
    return method.apply(self, args);
  } finally {
    isInMethod = before;
  }
}

function isWithin(inner: Context | undefined, outer: Context): boolean {
  return inner !== undefined && (inner === outer || isWithin(inner.parent, outer));
}

function innermostScope(): Context {
  if (open.size === 0) return ROOT;
  const scopes = [...open];
  return scopes.find((inner) => scopes.every((outer) => isWithin(inner, outer))) ?? UNKNOWN;
}

export const currentContext = (): Context => running ?? innermostScope();

/** Sets the context until the promise jobs that are queued now have run. */
function holdContext(context: Context): void {
  running = context;
  queueMicrotask(() => {
    running = undefined;
  });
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
  // The caller goes on in its own context, although the new scope is then open.
  if (!running) holdContext(innermostScope());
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
  return callMethod(nativeThen, result, onResult, onError) as T;
}

/** Makes `callback` run in the context that is current now. */
export function bindToContext<T extends Callback>(callback: T): T {
  if (!isTracking || typeof callback !== "function") return callback;
  const context = currentContext();
  return function (this: unknown, ...args: unknown[]) {
    return runInContext(context, () => callback.apply(this, args));
  } as T;
}

/** A reaction that is added here runs just before the code after the `await`. */
function followAwait(promise: Promise<unknown>): void {
  const context = currentContext();
  const resume = (): void => holdContext(innermostScope() === UNKNOWN ? UNKNOWN : context);
  callMethod(nativeThen, promise, resume, resume);
}

/** Slows every promise, so it waits for the first `AsyncLocalStorage`. */
export function startTracking(): void {
  if (isTracking) return;
  isTracking = true;
  // biome-ignore lint/suspicious/noThenProperty: this is the promise's own method
  Object(Promise.prototype).then = function then(this: unknown, onResult: Callback, onError: Callback) {
    return callMethod(nativeThen, this, bindToContext(onResult), bindToContext(onError));
  };
  Object(Promise).resolve = function resolve(this: unknown, value: unknown) {
    return callMethod(nativeResolve, this, value);
  };
  // Reading this is the only thing that an `await` can be seen to do.
  Object.defineProperty(Promise.prototype, "constructor", {
    get(this: object) {
      if (!isInMethod && this instanceof Promise) followAwait(this);
      return Promise;
    },
    set(this: object, value: unknown) {
      Object.defineProperty(this, "constructor", { value, writable: true, enumerable: true, configurable: true });
    },
  });
}
