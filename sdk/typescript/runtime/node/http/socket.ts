import { type Timeout, timers } from "../../web/timers.ts";
import { EventEmitter } from "../events.ts";

/** What packages expect at `request.socket`. It carries no data, but it times out and can be destroyed. */
export class Socket extends EventEmitter {
  destroyed = false;
  readonly connecting = false;
  readonly readable = true;
  readonly writable = true;
  timeout?: number;
  /** Ends the request that uses it. */
  onDestroy?: (error?: Error) => void;
  #timer?: Timeout;

  setTimeout(milliseconds: number, listener?: () => void): this {
    this.timeout = milliseconds;
    this.#timer?.close();
    this.#timer = milliseconds > 0 ? timers.setTimeout(() => this.emit("timeout"), milliseconds) : undefined;
    if (listener) this.once("timeout", listener);
    return this;
  }

  /** The timeout counts idle time. */
  noteActivity(): void {
    this.#timer?.refresh();
  }

  destroy(error?: Error): this {
    if (this.destroyed) return this;
    this.destroyed = true;
    this.#timer?.close();
    this.onDestroy?.(error);
    return this;
  }
}

// These tune a connection that is the host's, and change no result.
for (const name of ["setKeepAlive", "setNoDelay", "ref", "unref"]) {
  Object(Socket.prototype)[name] = function (this: Socket) {
    return this;
  };
}
