// `MessageChannel`, which the engine lacks. Both ports stay in the one thread.

import { timers } from "./timers.ts";

type Listener = (value: unknown) => void;

export class MessageEvent extends Event {
  readonly data: unknown;
  readonly origin: string;
  readonly lastEventId: string;
  readonly source: unknown;
  readonly ports: unknown[];

  constructor(type: string, init: MessageEventInit = {}) {
    super(type, init);
    this.data = "data" in init ? init.data : null;
    this.origin = init.origin ?? "";
    this.lastEventId = init.lastEventId ?? "";
    this.source = init.source ?? null;
    this.ports = init.ports ?? [];
  }
}

const partners = new WeakMap<MessagePort, MessagePort>();

export class MessagePort extends EventTarget {
  /** Messages wait here until the port has a listener. */
  readonly #inbox: unknown[] = [];
  readonly #wrappers = new WeakMap<Listener, EventListener>();
  #isStarted = false;
  #onmessage: EventListener | null = null;

  postMessage(value: unknown, options?: Transferable[] | StructuredSerializeOptions): void {
    const copy = structuredClone(value, Array.isArray(options) ? { transfer: options } : options);
    const partner = partners.get(this);
    if (!partner) return;
    partner.#inbox.push(copy);
    if (partner.#isStarted) partner.#deliverOne();
  }

  #deliverOne(): void {
    timers.setImmediate(() => this.dispatchEvent(new MessageEvent("message", { data: this.#inbox.shift() })));
  }

  start(): void {
    if (this.#isStarted) return;
    this.#isStarted = true;
    for (const _ of this.#inbox) this.#deliverOne();
  }

  close(): void {
    const partner = partners.get(this);
    if (!partner) return;
    for (const port of [this, partner]) {
      partners.delete(port);
      timers.setImmediate(() => port.dispatchEvent(new Event("close")));
    }
  }

  override addEventListener(type: string, listener: EventListener, options?: AddEventListenerOptions | boolean): void {
    super.addEventListener(type, listener, options);
    if (type === "message") this.start();
  }

  get onmessage(): EventListener | null {
    return this.#onmessage;
  }

  set onmessage(listener: EventListener | null) {
    if (this.#onmessage) this.removeEventListener("message", this.#onmessage);
    this.#onmessage = listener;
    if (listener) this.addEventListener("message", listener);
  }

  /** Node's own listeners take the message, and not the event. */
  #wrap(listener: Listener): EventListener {
    const wrapper = this.#wrappers.get(listener) ?? ((event: Event) => listener.call(this, Object(event).data));
    this.#wrappers.set(listener, wrapper);
    return wrapper;
  }

  on(type: string, listener: Listener): this {
    this.addEventListener(type, this.#wrap(listener));
    return this;
  }

  once(type: string, listener: Listener): this {
    this.addEventListener(type, this.#wrap(listener), { once: true });
    return this;
  }

  off(type: string, listener: Listener): this {
    this.removeEventListener(type, this.#wrap(listener));
    return this;
  }

  removeListener(type: string, listener: Listener): this {
    return this.off(type, listener);
  }

  // A port never keeps a call from ending.
  ref(): void {}

  unref(): void {}
}

export class MessageChannel {
  readonly port1 = new MessagePort();
  readonly port2 = new MessagePort();

  constructor() {
    partners.set(this.port1, this.port2);
    partners.set(this.port2, this.port1);
  }
}

Object.assign(globalThis, { MessageChannel, MessageEvent, MessagePort });
