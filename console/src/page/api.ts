// Requests to the console's API, with its token.

import { signal } from "@preact/signals";

const TOKEN_KEY = "toolcell-token";

export const connection = signal<"open" | "lost" | "locked">("open");

/** Takes the token out of the address. It is kept for this tab and this port alone, as a cookie would not be. */
export async function signIn(): Promise<void> {
  const [, kind, secret = ""] = /^#(token|ticket)=(\w+)$/.exec(location.hash) ?? [];
  if (!kind) return;
  history.replaceState(null, "", "#/");
  const bought = kind === "ticket" && (await post<{ token: string }>("/enter", secret).catch(() => undefined));
  if (bought !== undefined) sessionStorage.setItem(TOKEN_KEY, bought ? bought.token : secret);
}

export async function request(path: string, init: RequestInit = {}): Promise<Response> {
  const headers = { authorization: `Bearer ${sessionStorage.getItem(TOKEN_KEY)}`, ...init.headers };
  const response = await fetch(path, { ...init, headers }).catch(() => {
    throw new Error("toolcell does not answer; is `toolcell ui` still running?");
  });
  if (response.ok) return response;
  if (response.status === 401 && path.startsWith("/api/")) connection.value = "locked";
  const text = await response.text();
  throw new Error(text.startsWith("{") ? JSON.parse(text).error.message : text || response.statusText);
}

export function withJson(body: unknown): RequestInit {
  return { method: "POST", headers: { "content-type": "application/json" }, body: JSON.stringify(body) };
}

export async function get<T>(path: string): Promise<T> {
  return (await request(path)).json();
}

export async function post<T>(path: string, body: unknown = {}): Promise<T> {
  return (await request(path, withJson(body))).json();
}

export function toolPath(name: string, action?: string): string {
  return `/api/tools/${encodeURIComponent(name)}${action ? `/${action}` : ""}`;
}

/** Each line of JSON, as it arrives. */
export async function* lines<T>({ body }: Response): AsyncGenerator<T> {
  const reader = body?.pipeThrough(new TextDecoderStream()).getReader();
  let unfinished = "";
  for (let chunk = await reader?.read(); chunk?.value !== undefined; chunk = await reader?.read()) {
    const parts = chunk.value.split("\n");
    parts[0] = unfinished + parts[0];
    unfinished = parts.pop() ?? "";
    for (const line of parts) yield JSON.parse(line);
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
