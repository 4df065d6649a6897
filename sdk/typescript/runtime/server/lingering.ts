// A server may answer first, and save its data afterwards.

import { env } from "../node/env.ts";
import { STORE } from "../node/process.ts";
import { timers, trackTimeouts } from "../web/timers.ts";

const LINGER_SECONDS = 5;

/** Returns a function that waits for the timeouts which are set from now on. One that can write nothing need not. */
export function watchForLateWork(log: (line: string) => void): () => Promise<void> {
  const maySave = env.TOOLCELL_WORKSPACE !== undefined || env.HOME === STORE;
  const timeouts = maySave ? trackTimeouts() : new Map<unknown, number>();
  return async () => {
    const deadline = Date.now() + LINGER_SECONDS * 1000;
    await new Promise((resolve) => timers.setImmediate(resolve));
    while (timeouts.size > 0) {
      const next = Math.min(...timeouts.values());
      if (next > deadline)
        return log(`The call ended before a timer that the server set for over ${LINGER_SECONDS} s.`);
      await new Promise((resolve) => timers.setTimeout(resolve, next - Date.now() + 1));
    }
  };
}
