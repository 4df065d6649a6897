// Keeps what is shown current: the server says what has changed, and views fetch it again.

import { signal } from "@preact/signals";
import { useEffect, useRef, useState } from "preact/hooks";
import { connection, lines, messageOf, request } from "./api.ts";

const RETRY_MS = 1500;

export const revisions = { tools: signal(0), history: signal(0), questions: signal(0) };

/** A hidden tab lets go, because a browser allows only six connections to one server. */
export async function followChanges(): Promise<void> {
  while (connection.value !== "locked") {
    if (document.hidden) await new Promise((resolve) => addEventListener("visibilitychange", resolve, { once: true }));
    const leaving = new AbortController();
    const { signal } = leaving;
    addEventListener("visibilitychange", () => leaving.abort(), { signal });
    try {
      for await (const topic of lines<keyof typeof revisions>(await request("/api/events", { signal }))) {
        connection.value = "open";
        revisions[topic].value++;
      }
    } catch {
      // However the stream ended, the remedy is the same.
    }
    if (signal.aborted) continue;
    leaving.abort();
    if (connection.peek() === "open") connection.value = "lost";
    await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
  }
}

export interface Loaded<T> {
  value?: T;
  error?: string;
}

/**
 * Loads again when `key` or `revision` changes, and keeps the old value until then. One load runs at a
 * time, so a flood of changes neither piles up requests nor starves the view.
 */
export function useLoaded<T>(load: () => Promise<T>, key: string, revision: unknown): Loaded<T> {
  const [loaded, setLoaded] = useState<Loaded<T>>({});
  const work = useRef({ next: undefined as typeof load | undefined, isBusy: false }).current;
  useEffect(() => {
    const drain = async () => {
      work.isBusy = true;
      for (let next = work.next; next; next = work.next) {
        work.next = undefined;
        setLoaded(
          await next().then(
            (value) => ({ value }),
            (error) => ({ error: messageOf(error) }),
          ),
        );
      }
      work.isBusy = false;
    };
    work.next = load;
    if (!work.isBusy) drain();
  }, [key, revision]);
  return loaded;
}
