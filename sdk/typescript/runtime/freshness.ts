// Finds out whether code asks for anything that differs between calls. Only code that does not
// may run before the snapshot.

const SETTLING_TURNS = 1000;

let observed: Set<string> | undefined;

let loadingModule: string | undefined;

/** The modules that touched something as they loaded. An empty path stands for code that ran later. */
export const touchedModules = new Set<string>();

/** Call this before reading `what` from the world outside the instance. */
export function touch(what: string): void {
  if (!observed) return;
  observed.add(what);
  touchedModules.add(loadingModule ?? "");
}

export function whileLoading<T>(path: string | undefined, work: () => T): T {
  const outer = loadingModule;
  loadingModule = path;
  try {
    return work();
  } finally {
    loadingModule = outer;
  }
}

/** Does `work` once the running code has returned, on behalf of the module that is loading now. */
export function afterThisModule(work: () => void): void {
  const path = loadingModule;
  queueMicrotask(() => whileLoading(path, work));
}

export const isObserving = (): boolean => observed !== undefined;

type Callable = (...args: unknown[]) => unknown;

/** Runs `work`, and returns what it touched. An error is passed to `onError`. */
export async function observe(
  work: () => unknown,
  onError: (error: unknown) => void,
  { ignoresConsole = false } = {},
): Promise<string[]> {
  const restorers: (() => void)[] = [];
  // Code may keep a proxy for later, when it only passes calls on.
  const watch = (owner: object, key: string, what: string, counts = (_args: unknown[]) => true) => {
    const target = owner as Record<string, Callable>;
    const original = target[key];
    if (typeof original !== "function") return;
    const proxy = new Proxy(original, {
      apply(callee, self, args) {
        touch(what);
        return Reflect.apply(callee, self, args);
      },
      construct(callee, args, newTarget) {
        if (counts(args)) touch(what);
        return Reflect.construct(callee, args, newTarget);
      },
    });
    target[key] = proxy;
    restorers.push(() => {
      if (target[key] === proxy) target[key] = original;
    });
  };

  watch(Math, "random", "randomness");
  for (const key of ["getRandomValues", "randomUUID"]) watch(crypto, key, "randomness");
  watch(Date, "now", "the time");
  watch(performance, "now", "the time");
  watch(globalThis, "Date", "the time", (args) => args.length === 0);
  watch(AbortSignal, "timeout", "a timer");
  for (const key of ignoresConsole ? [] : ["log", "info", "warn", "error", "debug"]) watch(console, key, "the console");

  const touched = new Set<string>();
  observed = touched;
  try {
    await work();
    // Async functions that the work started and did not await also run before the snapshot.
    for (let turn = 0; turn < SETTLING_TURNS; turn++) await undefined;
  } catch (error) {
    onError(error);
  } finally {
    observed = undefined;
    for (const restore of restorers) restore();
  }
  return [...touched];
}
