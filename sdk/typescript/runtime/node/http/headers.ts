import { coded } from "../errors.ts";

export function validateHeaderName(name: unknown): void {
  if (typeof name === "string" && /^[\w!#$%&'*+.^`|~-]+$/.test(name)) return;
  throw coded(new TypeError(`Header name must be a valid HTTP token ["${name}"]`), "ERR_INVALID_HTTP_TOKEN");
}

export function validateHeaderValue(name: string, value: unknown): void {
  if (value === undefined)
    throw coded(new TypeError(`Invalid value "undefined" for header "${name}"`), "ERR_HTTP_INVALID_HEADER_VALUE");
  if (/[^\t\x20-\x7e\x80-\xff]/.test(String(value)))
    throw coded(new TypeError(`Invalid character in header content ["${name}"]`), "ERR_INVALID_CHAR");
}
