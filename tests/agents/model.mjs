// A model on loopback, whose turns a test takes one at a time. Each module in models/ has the `route` of
// one API, reads the `tools` and a call's `result` from a request, and gives the events to `say` or `call`.

import assert from "node:assert/strict";
import { EventEmitter, on, once } from "node:events";
import http from "node:http";

export class Model {
  /** The body of the request that waits for the model's next turn. */
  request;
  #response;
  #calls = 0;
  #events = new EventEmitter();
  #turns = on(this.#events, "turn");
  #server = http.createServer((request, response) => this.#receive(request, response).catch(() => response.destroy()));

  /** @param client A row of the table of clients. */
  constructor(client) {
    this.client = client;
    this.api = client.api;
  }

  /** Returns the model's address. */
  async listen() {
    await once(this.#server.listen(0, "127.0.0.1"), "listening");
    return `http://127.0.0.1:${this.#server.address().port}`;
  }

  close() {
    this.#turns.return();
    this.#server.close().closeAllConnections();
  }

  /** Waits until the client asks for a turn. */
  async turn() {
    const { done, value } = await this.#turns.next();
    assert.ok(!done, "the client ended before the script did");
    [this.request, this.#response] = value;
  }

  /** Calls one of toolcell's tools, and returns the text that the client sends back. */
  async call(name, input) {
    const tool = this.client.tool(name);
    if (!this.#isOffered(tool)) await this.client.search?.(this, tool);
    assert.ok(this.#isOffered(tool), `the model was not offered ${tool.name}`);
    return this.callAs(tool, input);
  }

  /** Calls any tool, by the name that the client gives it. */
  async callAs(tool, input) {
    const id = `call_${++this.#calls}`;
    stream(this.#response, this.api.call(id, tool, input));
    await this.turn();
    return this.api.result(this.request, id) ?? assert.fail(`the client sent no result for ${tool.name}`);
  }

  finish() {
    stream(this.#response, this.api.say("Done."));
  }

  #isOffered({ namespace, name }) {
    return this.api.tools(this.request).some((tool) => tool.namespace === namespace && tool.name === name);
  }

  async #receive(request, response) {
    if (!this.api.route.test(request.url.split("?")[0])) return response.writeHead(404).end();
    const body = JSON.parse(Buffer.concat(await request.toArray()));
    // A request without tools is an aside, such as for a title.
    if (this.api.tools(body).length > 0) this.#events.emit("turn", body, response);
    else stream(response, this.api.say("Aside."));
  }
}

function stream(response, events) {
  const frame = (event) => `${event.type ? `event: ${event.type}\n` : ""}data: ${JSON.stringify(event)}\n\n`;
  response.writeHead(200, { "content-type": "text/event-stream" }).end(events.map(frame).join(""));
}
