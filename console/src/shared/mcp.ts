// What MCP and its Apps extension carry.

export const PROTOCOL_VERSION = "2026-01-26";

export type Block =
  | { type: "text"; text: string }
  | { type: "image" | "audio"; data: string; mimeType: string }
  | { type: "resource"; resource: { uri: string; mimeType?: string; text?: string; blob?: string } };

export interface ToolResult {
  content?: Block[];
  structuredContent?: unknown;
  isError?: boolean;
  _meta?: { "toolcell/value"?: unknown; "toolcell/diff"?: string };
}

export interface Message {
  jsonrpc?: "2.0";
  id?: string | number;
  method?: string;
  params?: object;
  result?: object;
  error?: { code: number; message: string };
}

export function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}
