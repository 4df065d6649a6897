// The one shape that every format is adapted to.

export type Json = Record<string, unknown>;

export interface Description {
  description: unknown;
  inputSchema: unknown;
  manifest: Json;
  /** What the suite that it is in says of itself. */
  suiteDescription?: unknown;
  /** Lines for the person who builds. */
  notes?: string[];
  /** The builder makes the manifest's card from the tool's Solid component. */
  hasComponent?: boolean;
  /** The definition has a `needs` field, so the builder adds nothing to it. */
  statesNeeds?: boolean;
}

export interface Tool {
  name: string;
  /** Runs only at build time. */
  describe(): Description | Promise<Description>;
  call(input: Json): unknown;
  render?(input: Json, value: unknown): unknown;
}

export interface Options {
  /** The export that a tool.yml names as its handler. */
  handler: string | null;
  /** The tools are only being described, so there is no config. */
  describing: boolean;
}

export type Adapter = (module: Json, options: Options) => Tool[] | Promise<Tool[]>;

/** Applies `next` at once if it can: a synchronous tool then never starts the event loop. */
export function andThen<T, U>(value: T | PromiseLike<T>, next: (value: T) => U): U | Promise<Awaited<U>> {
  const pending = typeof (value as PromiseLike<T> | undefined)?.then === "function";
  return pending ? (Promise.resolve(value).then(next) as Promise<Awaited<U>>) : next(value as T);
}

/** The module's exports, or its default export if that is what holds `key`. */
export function holderOf(module: Json, key: string): Json {
  return key in module || !(key in Object(module.default)) ? module : (module.default as Json);
}
