import { STATUS_CODES } from "unenv/node/internal/http/constants";
import { Readable } from "../stream.ts";
import type { Socket } from "./socket.ts";

export class IncomingMessage extends Readable {
  readonly statusCode: number;
  readonly statusMessage: string;
  readonly httpVersion = "1.1";
  readonly httpVersionMajor = 1;
  readonly httpVersionMinor = 1;
  readonly trailers = {};
  readonly headers: Record<string, string | string[]> = {};
  readonly rawHeaders: string[] = [];
  readonly socket: Socket;
  complete = false;
  readonly #reader?: ReadableStreamDefaultReader<Uint8Array>;

  constructor(response: Response, socket: Socket) {
    super();
    this.statusCode = response.status;
    // WASI does not pass on the server's own words.
    this.statusMessage = Object(STATUS_CODES)[response.status] ?? "";
    this.socket = socket;
    this.#reader = response.body?.getReader();
    for (const [name, value] of response.headers) {
      this.rawHeaders.push(name, value);
      this.headers[name] = name === "set-cookie" ? [...(this.headers[name] ?? []), value] : value;
    }
  }

  async #readChunk(): Promise<void> {
    const next = await this.#reader?.read();
    this.socket.noteActivity();
    this.complete = !next?.value;
    this.push(next?.value ?? null);
  }

  override _read(): void {
    this.#readChunk().catch((cause) =>
      this.destroy(Object.assign(new Error("aborted", { cause }), { code: "ECONNRESET" })),
    );
  }

  override _destroy(error: Error | null, done: (error: Error | null) => void): void {
    if (!this.complete) this.emit("aborted");
    this.socket.destroy();
    // As in Node, a response's error is not thrown for want of a listener.
    done(this.listenerCount("error") > 0 ? error : null);
  }

  setTimeout(milliseconds: number, listener?: () => void): this {
    this.socket.setTimeout(milliseconds, listener);
    return this;
  }
}
