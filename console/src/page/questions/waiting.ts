// Follows the questions that calls from elsewhere have left waiting.

import { useEffect } from "preact/hooks";
import { connection, get } from "../api.ts";
import { type Loaded, revisions, useLoaded } from "../live.ts";
import type { Question } from "../types.ts";

// No event tells of an expiry, an answer in a terminal, or a question in another checkout.
const LOOK_WHILE_WAITING_MS = 1500;
const LOOK_OTHERWISE_MS = 10_000;

export function useWaiting(): Loaded<Question[]> {
  const revision = Object.values(revisions).reduce((sum, { value }) => sum + value, 0);
  const waiting = useLoaded(async () => (await get<{ questions: Question[] }>("/api/pending")).questions, "", revision);
  useEffect(() => {
    const look = () => {
      // The event stream fires anew when the tab or the server is back.
      if (!document.hidden && connection.value === "open") revisions.questions.value++;
    };
    const timer = setTimeout(look, waiting.value?.length ? LOOK_WHILE_WAITING_MS : LOOK_OTHERWISE_MS);
    return () => clearTimeout(timer);
  }, [waiting]);
  return waiting;
}
