// Gives the errors of the engine's web APIs the names, codes and words that they have in Node.

import { timers } from "./timers.ts";

function timeoutSignal(milliseconds: number): AbortSignal {
  const controller = new AbortController();
  const abort = () => controller.abort(new DOMException("The operation was aborted due to timeout", "TimeoutError"));
  timers.setTimeout(abort, milliseconds).unref();
  return controller.signal;
}

export function repairErrors(): void {
  const { abort } = AbortController.prototype;
  AbortController.prototype.abort = function (this: AbortController, reason?: unknown): void {
    abort.call(this, reason === undefined ? new DOMException("This operation was aborted", "AbortError") : reason);
  };
  AbortSignal.timeout = timeoutSignal;

  const decode = globalThis.atob;
  globalThis.atob = (text) => {
    try {
      return decode(text);
    } catch {
      throw new DOMException("Invalid character", "InvalidCharacterError");
    }
  };
}
