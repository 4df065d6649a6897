// The little of an MCP client that listing and calling tools takes.

import { progress } from "toolcell:tool/host@0.1.0";
import { Failure } from "../failure.ts";
import type { Json } from "../tool.ts";
import { timers } from "../web/timers.ts";
import type { Stdio } from "./stdio.ts";

const PROTOCOL = "2025-11-25";
const INVALID_PARAMS = -32602;
const METHOD_NOT_FOUND = -32601;
const MAX_PAGES = 100;
const WATCH_MS = 100;

interface Message {
  id?: number | string;
  method?: string;
  params?: Json;
  result?: Json;
  error?: { code?: number; message?: string };
}

export interface Greeting {
  capabilities?: Json;
  instructions?: string;
}

function parse(line: string): Message | undefined {
  try {
    const message = JSON.parse(line);
    return message?.jsonrpc === "2.0" ? message : undefined;
  } catch {
    return undefined;
  }
}

export class Client {
  readonly #stdio: Stdio;
  readonly #waiting = new Map<unknown, { resolve(result: Json): void; reject(error: unknown): void }>();
  #lastId = 0;

  constructor(stdio: Stdio) {
    this.#stdio = stdio;
    stdio.onOutput = (line) => {
      const message = parse(line);
      if (message) this.#receive(message);
      return message !== undefined;
    };
    stdio.onExit = () => this.fail(this.#exited());
  }

  /** `what` happened to the server, which may have said why. */
  failure(code: string, what: string): Failure {
    const { lastWords } = this.#stdio;
    return new Failure(code, lastWords ? `${what}. It said:${lastWords}` : what);
  }

  #exited(): Failure {
    return this.failure("server_exited", `the server exited with status ${this.#stdio.status}`);
  }

  /** Ends every request that waits for an answer. */
  fail(error: unknown): void {
    for (const { reject } of this.#waiting.values()) reject(error);
    this.#waiting.clear();
  }

  #send(message: Message): void {
    this.#stdio.send(JSON.stringify({ jsonrpc: "2.0", ...message }));
  }

  #receive({ id, method, params = {}, result, error }: Message): void {
    if (method === undefined) {
      const request = this.#waiting.get(id);
      this.#waiting.delete(id);
      if (error) request?.reject(new Failure(error.code === INVALID_PARAMS ? "invalid_input" : "", `${error.message}`));
      else request?.resolve(result ?? {});
    } else if (id !== undefined) {
      const refusal = { code: METHOD_NOT_FOUND, message: `toolcell does not offer ${method} to a server` };
      // Later, since the server may not be waiting for the answer yet.
      queueMicrotask(() => this.#send(method === "ping" ? { id, result: {} } : { id, error: refusal }));
    } else if (method === "notifications/progress" && typeof params.progress === "number") {
      const total = typeof params.total === "number" ? params.total : undefined;
      progress(params.progress, total, typeof params.message === "string" ? params.message : undefined);
    } else if (method === "notifications/message") {
      this.#stdio.log(typeof params.data === "string" ? params.data : JSON.stringify(params.data));
    }
  }

  #request(method: string, params: Json): Promise<Json> {
    if (this.#stdio.status !== undefined) return Promise.reject(this.#exited());
    // Unhandled rejections are noticed when a timer fires, and one may be why no answer comes.
    const watch = timers.setInterval(() => {}, WATCH_MS);
    return new Promise<Json>((resolve, reject) => {
      this.#waiting.set(++this.#lastId, { resolve, reject });
      this.#send({ id: this.#lastId, method, params });
    }).finally(() => watch.close());
  }

  async initialize(): Promise<Greeting> {
    const clientInfo = { name: "toolcell", version: "0.1.0" };
    const greeting = await this.#request("initialize", { protocolVersion: PROTOCOL, capabilities: {}, clientInfo });
    this.#send({ method: "notifications/initialized" });
    return greeting;
  }

  async listTools(): Promise<Json[]> {
    const tools: Json[] = [];
    let cursor: unknown;
    for (let pages = 0; pages < MAX_PAGES; pages++) {
      const page = await this.#request("tools/list", cursor ? { cursor } : {});
      tools.push(...((page.tools ?? []) as Json[]));
      cursor = page.nextCursor;
      if (!cursor) return tools;
    }
    throw new Failure("", `its list of tools has over ${MAX_PAGES} pages`);
  }

  callTool(name: string, input: Json): Promise<Json> {
    return this.#request("tools/call", { name, arguments: input, _meta: { progressToken: this.#lastId + 1 } });
  }
}
