// The host's side of MCP Apps. A card is told about its call and may say how tall it is. All else is refused.

import type { JSX } from "preact";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import type { FromFrame, ToFrame } from "../../frame/main.ts";
import { isObject, type Message, PROTOCOL_VERSION } from "../../shared/mcp.ts";
import { theme } from "../theme.ts";
import type { Outcome } from "../types.ts";

const HEIGHTS = { least: 48, first: 120, most: 560 };
const WISHES = new Map([
  ["ui/open-link", "open a link"],
  ["ui/message", "send a message"],
  ["ui/update-model-context", "tell the model something"],
  ["ui/download-file", "download a file"],
  ["tools/call", "call a tool"],
]);

function welcome(): object {
  const hostContext = { theme: theme.value, displayMode: "inline", availableDisplayModes: ["inline"], platform: "web" };
  return {
    protocolVersion: PROTOCOL_VERSION,
    hostInfo: { name: "toolcell", version: "1" },
    hostCapabilities: {},
    hostContext,
  };
}

export function CardFrame({ html, input, outcome }: { html: string; input: unknown; outcome?: Outcome }): JSX.Element {
  const frame = useRef<HTMLIFrameElement>(null);
  const [isReady, setReady] = useState(false);
  const [height, setHeight] = useState(HEIGHTS.first);
  const [refused, setRefused] = useState<string[]>([]);
  // The frame's origin is opaque, so it has no name to address.
  const [post] = useState(() => (letter: ToFrame) => frame.current?.contentWindow?.postMessage(letter, "*"));
  const [send] = useState(() => (message: Message) => post({ message: { jsonrpc: "2.0", ...message } }));

  useLayoutEffect(() => {
    const refuse = (wish: string) => setRefused((all) => (all.includes(wish) ? all : [...all, wish]));
    const hear = ({ id, method, params }: Record<string, unknown>) => {
      if (method === "ui/notifications/initialized") setReady(true);
      if (method === "ui/notifications/size-changed" && isObject(params) && Number.isFinite(params.height)) {
        setHeight(Math.min(Math.max(Number(params.height), HEIGHTS.least), HEIGHTS.most));
      }
      if (typeof method !== "string" || (typeof id !== "string" && typeof id !== "number")) return;
      if (method === "ui/initialize" || method === "ping")
        return send({ id, result: method === "ping" ? {} : welcome() });
      refuse(WISHES.get(method) ?? "use its host");
      send({ id, error: { code: -32601, message: "The toolcell console lets a card only show its result." } });
    };
    const listen = ({ source, data }: MessageEvent<FromFrame>) => {
      if (source !== frame.current?.contentWindow) return;
      if (data.type === "ready") post({ card: html, theme: theme.value });
      else if (data.type === "navigated") refuse("go to another page");
      else if (isObject(data.message)) hear(data.message);
    };
    addEventListener("message", listen);
    return () => removeEventListener("message", listen);
  }, [html, post, send]);

  useEffect(() => {
    if (isReady) send({ method: "ui/notifications/tool-input", params: { arguments: input } });
  }, [isReady, input, send]);
  useEffect(() => {
    if (!isReady || !outcome) return;
    if (outcome.error?.kind === "cancelled") send({ method: "ui/notifications/tool-cancelled", params: {} });
    else send({ method: "ui/notifications/tool-result", params: outcome.result });
  }, [isReady, outcome, send]);
  const shade = theme.value;
  useEffect(() => {
    post({ theme: shade });
    if (isReady) send({ method: "ui/notifications/host-context-changed", params: { theme: shade } });
  }, [isReady, shade, post, send]);

  return (
    <>
      <iframe ref={frame} class="card" title="The result's card" src="/frame" sandbox="allow-scripts" height={height} />
      {refused.length > 0 && (
        <p class="refusal" role="status">
          The card tried to {refused.join(", ")}. That was refused.
        </p>
      )}
    </>
  );
}
