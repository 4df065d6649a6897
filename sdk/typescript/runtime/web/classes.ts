// Mends the names and constructors of the engine's classes.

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

/** Lets `construct` make the instances of a global class, and of its subclasses. */
function intercept(name: string, construct: NonNullable<ProxyHandler<Constructor>["construct"]>): void {
  const Native: Constructor = Object(globalThis)[name];
  const proxy = new Proxy(Native, { construct });
  Object(globalThis)[name] = proxy;
  Native.prototype.constructor = proxy;
}

/** The engine's `Request` forgets its `redirect`. */
function keepRedirectMode(): void {
  const modes = new WeakMap<object, string>();
  const { clone } = Request.prototype;
  intercept("Request", (Native, args, target) => {
    const request = Reflect.construct(Native, args, target);
    const mode = args[1]?.redirect ?? modes.get(args[0]);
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

export function repairClasses(): void {
  for (const name of UNTAGGED)
    Object.defineProperty(Object(globalThis)[name].prototype, Symbol.toStringTag, { value: name, configurable: true });
  // The engine's own insists on options.
  intercept("CustomEvent", (Native, [type, options], target) =>
    Reflect.construct(Native, [type, { detail: null, ...options }], target),
  );
  if (!Object.hasOwn(Request.prototype, "redirect")) keepRedirectMode();
}
