// `util.MIMEType`, after the WHATWG's MIME Sniffing standard.

import { coded } from "../errors.ts";

const TOKEN = /^[\w!#$%&'*+.^`|~-]+$/;
const VALUE = /^[\t\x20-\x7e\x80-\xff]*$/;
/** A name, and then a quoted value or a bare one. */
const PARAMETER = /;[ \t\r\n]*([^;=]*)(?:=(?:"((?:\\.|[^"])*)"?[^;]*|([^;]*)))?/gs;

function checked(text: string, pattern: RegExp, part: string): string {
  if (pattern.test(text)) return text;
  throw coded(new TypeError(`The MIME syntax for a ${part} in "${text}" is invalid`), "ERR_INVALID_MIME_SYNTAX");
}

const quoted = (value: string): string => (TOKEN.test(value) ? value : `"${value.replace(/["\\]/g, "\\$&")}"`);

export class MIMEParams {
  readonly #values = new Map<string, string>();

  get(name: string): string | null {
    return this.#values.get(name) ?? null;
  }

  has(name: string): boolean {
    return this.#values.has(name);
  }

  set(name: string, value: string): void {
    this.#values.set(checked(String(name), TOKEN, "parameter name"), checked(String(value), VALUE, "parameter value"));
  }

  delete(name: string): void {
    this.#values.delete(name);
  }

  keys(): Iterable<string> {
    return this.#values.keys();
  }

  values(): Iterable<string> {
    return this.#values.values();
  }

  entries(): IterableIterator<[string, string]> {
    return this.#values.entries();
  }

  [Symbol.iterator](): Iterator<[string, string]> {
    return this.entries();
  }

  toString(): string {
    return Array.from(this.#values, ([name, value]) => `${name}=${quoted(value)}`).join(";");
  }

  toJSON(): string {
    return this.toString();
  }
}

export class MIMEType {
  readonly params = new MIMEParams();
  #type = "";
  #subtype = "";

  constructor(input: unknown) {
    const [, type = "", subtype = "", parameters = ""] = /^([^/]*)\/([^;]*)(.*)$/s.exec(String(input).trim()) ?? [];
    this.type = type;
    this.subtype = subtype.trimEnd();
    for (const [, rawName, inQuotes, bare] of parameters.matchAll(PARAMETER)) {
      const name = rawName.toLowerCase();
      const value = inQuotes?.replace(/\\(.)/gs, "$1") ?? (bare?.trimEnd() || undefined);
      if (value === undefined || this.params.has(name)) continue;
      if (TOKEN.test(name) && VALUE.test(value)) this.params.set(name, value);
    }
  }

  get type(): string {
    return this.#type;
  }

  set type(type: string) {
    this.#type = checked(String(type), TOKEN, "type").toLowerCase();
  }

  get subtype(): string {
    return this.#subtype;
  }

  set subtype(subtype: string) {
    this.#subtype = checked(String(subtype), TOKEN, "subtype").toLowerCase();
  }

  get essence(): string {
    return `${this.#type}/${this.#subtype}`;
  }

  toString(): string {
    const parameters = this.params.toString();
    return parameters ? `${this.essence};${parameters}` : this.essence;
  }

  toJSON(): string {
    return this.toString();
  }
}
