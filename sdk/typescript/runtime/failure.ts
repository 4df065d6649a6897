// Turns whatever was thrown into the contract's `failure`.

import { facts } from "./facts.ts";

/** An outcome that the tool expected and the model should read. */
export class Failure extends Error {
  override name = "Failure";
  readonly code: string;

  constructor(code: string, message: string) {
    super(message);
    this.code = code;
  }
}

/** A framework feature that has no meaning in a sandboxed call. */
export class Unsupported extends Error {
  constructor(feature: string, remedy: string) {
    super(`${feature} is not supported: ${remedy}`);
  }
}

const CODES = new Map([
  ["ENOENT", "not_found"],
  ["EACCES", "denied"],
  ["EEXIST", "already_exists"],
  ["EISDIR", "is_a_folder"],
  ["ENOTDIR", "not_a_folder"],
  ["EDQUOT", "quota"],
]);

/** The innermost place in the author's files that `error` passed through. */
export function locate(error: unknown): string | undefined {
  const stack = error instanceof Error ? (error.stack ?? "") : "";
  const positions: Record<string, [number, string][]> = JSON.parse(facts.positions);
  for (const [, line, column] of stack.matchAll(/bundle\.m?js:(\d+):(\d+)/g)) {
    const segments = positions[line];
    if (segments) return (segments.findLast(([start]) => start < Number(column)) ?? segments[0])[1];
  }
  return undefined;
}

export function messageOf(error: unknown): string {
  if (error instanceof Error) return error.name === "Error" ? error.message : `${error.name}: ${error.message}`;
  if (typeof error !== "object" || error === null) return String(error);
  try {
    return "message" in error ? String(error.message) : JSON.stringify(error);
  } catch {
    return "an object was thrown";
  }
}

export function toFailure(error: unknown): { code: string; message: string } {
  if (error instanceof Failure) return { code: String(error.code), message: error.message };
  const { code, cause } = Object(error);
  const place = locate(error);
  return {
    code: CODES.get(code) ?? CODES.get(cause?.code) ?? "failed",
    message: place ? `${messageOf(error)} (at ${place})` : messageOf(error),
  };
}
