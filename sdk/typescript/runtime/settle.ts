// How the result of an export gets back to the host.

import { hasRejections } from "./rejections.ts";
import { crashed } from "./uncaught.ts";
import { hasTicks } from "./web/ticks.ts";
import { timers } from "./web/timers.ts";

export function toJson(value: unknown): string {
  const text = JSON.stringify(value) ?? "null";
  if (!text.includes("\\ud")) return text;
  // Cutting a string can leave half of a surrogate pair, which is no Unicode text.
  return text.replace(/\\(?:\\|(ud[89a-f]..))/g, (sequence, half) => (half ? "\ufffd" : sequence));
}

/** Long enough for a promise that nobody awaits to pass on a failure that has already happened. */
const LAST_TURNS = 8;

/** Holds back a result while a promise is rejected with no handler. */
async function afterRejections(pending: string | Promise<string>): Promise<string> {
  const result = await pending;
  for (let turn = 0; turn < LAST_TURNS; turn++) await undefined;
  // A handler may still come until all promise jobs have run. A timer reports what is left then.
  if (hasRejections() || hasTicks()) await new Promise((resolve) => timers.setImmediate(resolve));
  return result;
}

/** The bindings turn a thrown `payload` into the error case, and trap on anything else. */
export function settle(work: () => string | Promise<string>, explain: (error: unknown) => unknown) {
  const fail = (error: unknown): never => {
    throw { payload: explain(error) };
  };
  const crash = crashed();
  try {
    const result = work();
    if (typeof result === "string" && !hasRejections() && !hasTicks()) return result;
    return Promise.race([crash, afterRejections(result)]).catch(fail);
  } catch (error) {
    return fail(error);
  }
}
