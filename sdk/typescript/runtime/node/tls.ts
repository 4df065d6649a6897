// What packages use of node:tls as they load. No connection can be made with it.

import { unsupported } from "./errors.ts";
import { checkServerIdentity } from "./http/connection.ts";
import { Duplex } from "./stream.ts";

const failure = (): Error => unsupported("`TLSSocket` of node:tls", "use fetch");

/** Can be constructed, since HTTP/2 libraries make one only to find the class of its inner wrapper. */
class TLSSocket extends Duplex {
  readonly _handle = { _parentWrap: this };

  connect(): never {
    throw failure();
  }

  override _read(): void {
    this.destroy(failure());
  }

  override _write(_chunk: unknown, _encoding: string, done: (error: Error) => void): void {
    done(failure());
  }
}

export default { checkServerIdentity, TLSSocket };
