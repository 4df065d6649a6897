// Remembers each proxy, since nothing else can tell one from its target. `util.types.isProxy` asks.

const proxies = new WeakSet<object>();

export const isProxy = (value: unknown): boolean => proxies.has(value as object);

export function trackProxies(): void {
  const { revocable } = Proxy;
  Proxy.revocable = (target, handler) => {
    const made = revocable(target, handler);
    proxies.add(made.proxy);
    return made;
  };
  globalThis.Proxy = new Proxy(Proxy, {
    construct(Native, [target, handler]) {
      const proxy = new Native(target, handler);
      proxies.add(proxy);
      return proxy;
    },
  });
}
