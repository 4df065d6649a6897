// Secret keys as objects. There are no public or private ones.

import { Buffer } from "../buffer.ts";

export class KeyObject {
  readonly type = "secret";
  readonly #bytes: Buffer;

  constructor(bytes: Uint8Array) {
    this.#bytes = Buffer.from(bytes);
  }

  get symmetricKeySize(): number {
    return this.#bytes.length;
  }

  export({ format }: { format?: string } = {}): Buffer | object {
    return format === "jwk" ? { kty: "oct", k: this.#bytes.toString("base64url") } : Buffer.from(this.#bytes);
  }

  equals(other: KeyObject): boolean {
    return this.#bytes.equals(other.#bytes);
  }

  get [Symbol.toStringTag](): string {
    return "KeyObject";
  }
}
