// The view's side of the MCP Apps protocol: JSON-RPC with the embedding page, over postMessage.

const PROTOCOL_VERSION = "2026-01-26";
const INITIALIZE_ID = 1;

export interface Call {
  input?: unknown;
  isInputComplete: boolean;
  /** Absent while the call runs. */
  outcome?: { value: unknown } | { error: string };
}

interface ToolResult {
  content?: { type: string; text?: string }[];
  structuredContent?: unknown;
  isError?: boolean;
  _meta?: Record<string, unknown>;
}

interface HostContext {
  theme?: string;
  styles?: { variables?: Record<string, string> };
}

function outcomeOf({ content = [], structuredContent, isError, _meta = {} }: ToolResult): Call["outcome"] {
  const text = content.flatMap((block) => (block.type === "text" ? [block.text] : [])).join("\n");
  if (isError) return { error: text || "The call failed." };
  return { value: "toolcell/value" in _meta ? _meta["toolcell/value"] : (structuredContent ?? text) };
}

function applyTheme({ theme, styles }: HostContext = {}): void {
  const root = document.documentElement;
  if (theme) root.dataset.theme = root.style.colorScheme = theme;
  for (const [name, value] of Object.entries(styles?.variables ?? {})) root.style.setProperty(name, value);
}

function send(message: object): void {
  // A sandboxed frame cannot know its host's origin.
  window.parent.postMessage({ jsonrpc: "2.0", ...message }, "*");
}

function reportSizes(): void {
  new ResizeObserver(() => {
    const { width, height } = document.documentElement.getBoundingClientRect();
    send({ method: "ui/notifications/size-changed", params: { width: Math.ceil(width), height: Math.ceil(height) } });
  }).observe(document.documentElement);
}

/** Calls `show` now, and whenever more is known about the call. */
export function connect(name: string, show: (call: Call) => void): void {
  let call: Call = { isInputComplete: false };
  const update = (change: Partial<Call>) => {
    call = { ...call, ...change };
    show(call);
  };
  window.addEventListener("message", ({ source, data }) => {
    if (source !== window.parent || data?.jsonrpc !== "2.0") return;
    const { id, method, params = {}, result } = data;
    if (method === undefined) {
      if (id !== INITIALIZE_ID || !result) return;
      applyTheme(result.hostContext);
      send({ method: "ui/notifications/initialized", params: {} });
      reportSizes();
    } else if (id !== undefined) {
      const isKnown = method === "ping" || method === "ui/resource-teardown";
      send(isKnown ? { id, result: {} } : { id, error: { code: -32601, message: "Method not found" } });
    } else if (method === "ui/notifications/tool-input-partial") update({ input: params.arguments });
    else if (method === "ui/notifications/tool-input") update({ input: params.arguments, isInputComplete: true });
    else if (method === "ui/notifications/tool-result") update({ outcome: outcomeOf(params) });
    else if (method === "ui/notifications/tool-cancelled")
      update({ outcome: { error: params.reason ?? "The call was cancelled." } });
    else if (method === "ui/notifications/host-context-changed") applyTheme(params);
  });
  show(call);
  const params = { appInfo: { name, version: "1" }, appCapabilities: {}, protocolVersion: PROTOCOL_VERSION };
  send({ id: INITIALIZE_ID, method: "ui/initialize", params });
}
