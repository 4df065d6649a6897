// Turns whatever was thrown into the contract's `failure`.

import { traceOf } from "./stack.ts";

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

/** Causes can form a circle. */
const MAX_CAUSES = 4;

const CODES = new Map([
  ["ENOENT", "not_found"],
  ["EACCES", "denied"],
  ["EEXIST", "already_exists"],
  ["EISDIR", "is_a_folder"],
  ["ENOTDIR", "not_a_folder"],
  ["EDQUOT", "quota"],
]);

/** For errors of the web's APIs, which have no `code` of their own. */
export const failureCodes = new WeakMap<object, string>();

function messageOf(error: unknown): string {
  if (error instanceof Error) return error.name === "Error" ? error.message : `${error.name}: ${error.message}`;
  if (typeof error !== "object" || error === null) return String(error);
  try {
    return "message" in error ? String(error.message) : JSON.stringify(error);
  } catch {
    return "an object was thrown";
  }
}

/** The message and the author's frames, and then the same for each cause. */
function explain(error: unknown, depth = 0): string {
  const { dependency, frames } = traceOf(error);
  const [innermost, ...callers] = frames;
  const origin = [dependency && `in ${dependency}`, innermost && `at ${innermost.place}`].filter(Boolean).join(", ");
  const lines = [origin ? `${messageOf(error)} (${origin})` : messageOf(error), ...callers.map(({ line }) => line)];
  return lines.join("\n") + causesOf(error, depth);
}

function causesOf(error: unknown, depth = 0): string {
  if (!(error instanceof Error) || depth === MAX_CAUSES) return "";
  const causes = error instanceof AggregateError ? error.errors.slice(0, MAX_CAUSES) : [];
  if (error.cause !== undefined) causes.push(error.cause);
  return causes.map((cause) => `\nCaused by: ${explain(cause, depth + 1)}`).join("");
}

/** What the builder reports of an error that top-level code threw. */
export function toLoadError(error: unknown): { place?: string; message: string } {
  const { dependency, frames } = traceOf(error);
  const [innermost, ...callers] = frames;
  const message = dependency ? `the dependency ${dependency} failed: ${messageOf(error)}` : messageOf(error);
  const lines = [message, ...callers.map(({ line }) => line)];
  return { place: innermost?.place, message: lines.join("\n") + causesOf(error) };
}

export function toFailure(error: unknown): { code: string; message: string } {
  if (error instanceof Failure) return { code: String(error.code), message: error.message };
  const { code, cause } = Object(error);
  const known = CODES.get(code) ?? CODES.get(cause?.code) ?? failureCodes.get(Object(error)) ?? failureCodes.get(cause);
  return { code: known ?? "failed", message: explain(error) };
}
