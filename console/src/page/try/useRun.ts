// One call at a time, followed from its start to its outcome.

import { useEffect, useRef, useState } from "preact/hooks";
import { lines, messageOf, post, request, toolPath, withJson } from "../api.ts";
import { report } from "../parts/dialogs.tsx";
import type { CallEvent, Outcome, Progress, Tool } from "../types.ts";

export interface Run {
  /** Differs for each run. */
  key: symbol;
  /** The tool as it was when the call began. */
  tool: Tool;
  input: unknown;
  dryRun: boolean;
  id?: string;
  progress?: Progress;
  question?: { id: string; text: string };
  outcome?: Outcome;
  /** The console lost the call, or never placed it. */
  trouble?: string;
}

let conversation = crypto.randomUUID();

/** Tools forget their memory and what has run. */
export function startNewConversation(): void {
  conversation = crypto.randomUUID();
}

interface Controls {
  run?: Run;
  isRunning: boolean;
  start: (input: string, dryRun: boolean) => Promise<void>;
  answer: (yes: boolean) => Promise<void>;
  cancel: () => void;
}

export function useRun(tool: Tool): Controls {
  const [run, setRun] = useState<Run>();
  const leaving = useRef(new AbortController()).current;
  useEffect(() => () => leaving.abort(), [leaving]);
  const update = (change: Partial<Run>) => setRun((run) => run && { ...run, ...change });

  const start = async (input: string, dryRun: boolean) => {
    setRun({ key: Symbol(), tool, input: JSON.parse(input), dryRun });
    try {
      const init = { ...withJson({ input, dryRun, conversation }), signal: leaving.signal };
      for await (const event of lines<CallEvent>(await request(toolPath(tool.name, "call"), init))) {
        if (event.type === "done") return update({ outcome: event, question: undefined });
        if (event.type === "started") update({ id: event.id });
        else update(event.type === "progress" ? { progress: event } : { question: event });
      }
      throw new Error("toolcell stopped before the call ended");
    } catch (error) {
      update({ trouble: messageOf(error), question: undefined });
    }
  };
  const answer = async (yes: boolean) => {
    update({ question: undefined });
    await post(`/api/questions/${run?.question?.id}`, yes).catch(report);
  };
  const cancel = () => void post(`/api/calls/${run?.id}/cancel`).catch(report);
  return { run, isRunning: run !== undefined && !run.outcome && !run.trouble, start, answer, cancel };
}
