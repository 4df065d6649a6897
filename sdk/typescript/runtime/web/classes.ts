// Mends the names and constructors of the engine's classes.

import type { inspect as Inspect } from "node:util";
import { isIterable, toBody } from "./bodies.ts";

/** Packages tell these apart by `Symbol.toStringTag`, which the engine leaves out. */
const UNTAGGED = [
  "AbortController",
  "AbortSignal",
  "CustomEvent",
  "EventTarget",
  "FormData",
  "Headers",
  "URL",
  "URLSearchParams",
];

type Constructor = new (...args: never[]) => object;
type Construct = NonNullable<ProxyHandler<Constructor>["construct"]>;

/** Lets `construct` make the instances of a global class, and of its subclasses. */
function intercept(name: string, construct: Construct): void {
  const Native: Constructor = Object(globalThis)[name];
  const proxy = new Proxy(Native, { construct });
  Object(globalThis)[name] = proxy;
  Native.prototype.constructor = proxy;
}

/** The engine's `Request` forgets its `redirect`, and takes no Node stream. */
function repairRequest(): void {
  const modes = new WeakMap<object, string>();
  const { clone } = Request.prototype;
  intercept("Request", (Native, [resource, init], target) => {
    const usable = isIterable(init?.body) ? { ...init, body: toBody(init.body) } : init;
    const request = Reflect.construct(Native, [resource, usable], target);
    const mode = init?.redirect ?? modes.get(resource);
    if (mode) modes.set(request, mode);
    return request;
  });
  Object.defineProperty(Request.prototype, "redirect", {
    configurable: true,
    get(this: Request) {
      return modes.get(this) ?? "follow";
    },
  });
  Request.prototype.clone = function (this: Request) {
    const copy = clone.call(this);
    modes.set(copy, this.redirect);
    return copy;
  };
}

const constructUrl: Construct = (Native, args, target) => {
  try {
    return Reflect.construct(Native, args, target);
  } catch {
    throw Object.assign(new TypeError("Invalid URL"), { code: "ERR_INVALID_URL", input: String(args[0]) });
  }
};

/** `inspect` finds nothing in these by itself. */
function showEntries(prototype: object, name: string): void {
  function show(this: Iterable<[string, string]>, _: number, options: object, inspect: typeof Inspect): string {
    const entries = Array.from(this, ([key, value]) => `${inspect(key, options)} => ${inspect(value, options)}`);
    return entries.length > 0 ? `${name} { ${entries.join(", ")} }` : `${name} {}`;
  }
  Object.defineProperty(prototype, Symbol.for("nodejs.util.inspect.custom"), { value: show, configurable: true });
}

export function repairClasses(): void {
  showEntries(URLSearchParams.prototype, "URLSearchParams");
  showEntries(Headers.prototype, "Headers");
  intercept("URL", constructUrl);
  intercept("Response", (Native, [body, init], target) => Reflect.construct(Native, [toBody(body), init], target));
  for (const name of UNTAGGED)
    Object.defineProperty(Object(globalThis)[name].prototype, Symbol.toStringTag, { value: name, configurable: true });
  // The engine's own insists on options.
  intercept("CustomEvent", (Native, [type, options], target) =>
    Reflect.construct(Native, [type, { detail: null, ...options }], target),
  );
  if (!Object.hasOwn(Request.prototype, "redirect")) repairRequest();
}
