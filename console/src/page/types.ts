// What the API in host/serve/console/ sends.

import type { ToolResult } from "../shared/mcp.ts";

export interface Grant {
  kind: "read" | "write" | "net" | "secret" | "run" | "setting";
  /** Completes "may …". */
  text: string;
  /** The path, address, secret or command within `text`. */
  subject: string;
}

export interface Summary {
  name: string;
  title: string | null;
  description: string;
  category: string | null;
  subcategory: string | null;
  digest: string;
  granted: Grant[];
  pending: Grant[];
  lapsed: boolean;
}

export interface Listing {
  project: string;
  workspace: string;
  isComplete: boolean;
  tools: Summary[];
  problems: { file: string; message: string }[];
}

export interface Schema {
  type?: string | string[];
  title?: string;
  description?: string;
  default?: unknown;
  const?: unknown;
  enum?: unknown[];
  anyOf?: Schema[];
  oneOf?: Schema[];
  properties?: Record<string, Schema>;
  required?: string[];
  items?: Schema;
  minimum?: number;
  maximum?: number;
}

export interface Tool extends Summary {
  file: string;
  /** All the tools of its file, which share their grants. */
  siblings: string[];
  size: number;
  origin: string;
  needs: Grant[];
  inputSchema: unknown;
  /** The input schema with its references inlined. */
  formSchema: Schema;
  outputSchema: unknown;
  commands: { command: string; description: string }[];
  prerequisites: string[];
  runsOnce: boolean;
  confirmation: string | null;
  limits: Record<string, number>;
  suspended: boolean;
  own: boolean;
  approved: boolean;
  ownCard: string | null;
  builtInCard: string;
}

export interface Refusal {
  action: string;
  target: string;
  reason: string;
}

export interface Review {
  seal: string;
  digest: string;
  offered: Grant[];
  /** Also asked for, and not granted by approving this review. */
  beyond: Grant[];
  /** Approving adds the grants to toolcell.toml. */
  writesSettings: boolean;
  differences: string[];
  warnings: string[];
  refusals: Refusal[];
}

export interface Question {
  id: string;
  about: "grants" | "call" | "changes";
  tool: string;
  client: string | null;
  project: string;
  workspace: string;
  expires: string;
}

export interface Effects {
  id: string;
  durationMicros: number;
  changed: { path: string; change: string }[];
  refusals: Refusal[];
  sent: (
    | { type: "request"; method: string; url: string; status: number | null }
    | { type: "command"; name: string; status: number | null }
  )[];
}

export interface Entry extends Effects {
  time: string;
  tool: string;
  digest: string | null;
  error: string | null;
  read: string[];
  moreReads: number;
  dryRun: boolean;
  undone: boolean;
  /** It still runs, or its process was killed. */
  unfinished: boolean;
  client?: string;
  conversation?: string;
  confirmedBy?: string;
}

export interface Page {
  calls: Entry[];
  older: number | null;
  total: number;
}

export interface Outcome extends Effects {
  error: { kind: string; message: string } | null;
  logs: { stdout: string; stderr: string; truncated: boolean };
  result: ToolResult;
}

export interface Progress {
  done: number;
  total: number | null;
  message: string | null;
}

export type CallEvent =
  | { type: "started"; id: string }
  | { type: "question"; id: string; text: string }
  | ({ type: "progress" } & Progress)
  | ({ type: "done" } & Outcome);
