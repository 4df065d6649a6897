// The built-in card's side of MCP Apps: JSON-RPC with the embedding page.

import { type Message, PROTOCOL_VERSION, type ToolResult } from "../shared/mcp.ts";

export interface Call {
  input?: Record<string, unknown>;
  /** Absent while the call runs. */
  result?: ToolResult;
}

interface Context {
  theme?: string;
  styles?: { variables?: Record<string, string> };
}

const HELLO = 1;

function send(message: Message): void {
  // A sandboxed frame cannot know its host's origin.
  parent.postMessage({ jsonrpc: "2.0", ...message }, "*");
}

function dress({ theme, styles }: Context = {}): void {
  const { style } = document.documentElement;
  if (theme) style.colorScheme = theme;
  for (const [name, value] of Object.entries(styles?.variables ?? {})) style.setProperty(name, value);
}

function reportHeight(): void {
  const height = Math.ceil(document.documentElement.getBoundingClientRect().height);
  send({ method: "ui/notifications/size-changed", params: { height } });
}

/** Calls `show` now, and whenever more is known about the call. */
export function follow(show: (call: Call) => void): void {
  const call: Call = {};
  addEventListener("message", ({ source, data }) => {
    if (source !== parent || data?.jsonrpc !== "2.0") return;
    const { id, method, params = {}, result } = data;
    if (id === HELLO && result) {
      dress(result.hostContext);
      send({ method: "ui/notifications/initialized", params: {} });
      new ResizeObserver(reportHeight).observe(document.documentElement);
    } else if (id !== undefined && method) {
      const isKnown = method === "ping" || method === "ui/resource-teardown";
      send(isKnown ? { id, result: {} } : { id, error: { code: -32601, message: "Method not found" } });
    }
    switch (method?.replace("ui/notifications/", "")) {
      case "host-context-changed":
        return dress(params);
      case "tool-input":
      case "tool-input-partial":
        call.input = params.arguments;
        break;
      case "tool-result":
        call.result = params;
        break;
      case "tool-cancelled":
        call.result = { isError: true, content: [{ type: "text", text: params.reason ?? "The call was cancelled." }] };
    }
    show(call);
  });
  show(call);
  const appInfo = { name: "toolcell", version: "1" };
  send({
    id: HELLO,
    method: "ui/initialize",
    params: { appInfo, appCapabilities: {}, protocolVersion: PROTOCOL_VERSION },
  });
}
