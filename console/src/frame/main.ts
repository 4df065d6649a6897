// Stands between the console and a card. Its policy, which the card inherits, also keeps the card from navigating.

import type { Message } from "../shared/mcp.ts";
import "./frame.css";

export type ToFrame = { card?: string; theme?: string; message?: Message };
export type FromFrame = { type: "ready" } | { type: "navigated" } | { type: "message"; message: unknown };

const card = document.createElement("iframe");
card.title = "Card";
card.sandbox.add("allow-scripts");

function tell(news: FromFrame): void {
  parent.postMessage(news, new URL(location.href).origin);
}

addEventListener("message", ({ source, data }: MessageEvent<ToFrame>) => {
  if (source === card.contentWindow) return tell({ type: "message", message: data });
  if (source !== parent) return;
  if (data.theme) document.documentElement.style.colorScheme = data.theme;
  if (data.message) card.contentWindow?.postMessage(data.message, "*");
  if (data.card !== undefined) {
    card.srcdoc = data.card;
    document.body.append(card);
  }
});

addEventListener("securitypolicyviolation", () => {
  card.remove();
  tell({ type: "navigated" });
});

tell({ type: "ready" });
