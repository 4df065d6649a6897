import type { Readable, Writable } from "node:stream";
import { abortError } from "./events.ts";
import { Interface as CallbackInterface, type Options } from "./readline.ts";

export class Interface extends CallbackInterface {
  override question(query: string, { signal }: { signal?: AbortSignal } = {}): Promise<string> {
    return new Promise((resolve, reject) => {
      if (signal?.aborted) throw abortError(signal);
      signal?.addEventListener("abort", () => reject(abortError(signal)));
      super.question(query, { signal }, resolve);
    });
  }
}

export const createInterface = (source: Options | Readable, output?: Writable): Interface =>
  new Interface("input" in source ? source : { input: source, output });

export default { createInterface, Interface };
