// The calls of every process, a page at a time. The server does the filtering.

import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { count } from "../../shared/text.ts";
import { post } from "../api.ts";
import { revisions, useLoaded } from "../live.ts";
import { Empty, Notice } from "../parts/notices.tsx";
import type { Page, Summary } from "../types.ts";
import { CallRow } from "./CallRow.tsx";

const FLAGS = { changed: "Changed files", refused: "Refused", failed: "Failed" } as const;

type Filter = { tool?: string; path?: string } & { [flag in keyof typeof FLAGS]?: boolean };

/** `only` fixes the tool; otherwise the person picks among `tools`. */
export function History({ only, tools }: { only?: string; tools?: Summary[] }): JSX.Element {
  const [filter, setFilter] = useState<Filter>({ tool: only });
  const [starts, setStarts] = useState<number[]>([]);
  // While a call is open its page stays put, so that Undo cannot slide under the pointer.
  const [open, setOpen] = useState<{ id: string; held: Page }>();
  const search = { ...filter, older: starts.at(-1) };
  const { value: latest, error } = useLoaded(
    () => post<Page>("/api/history", search),
    JSON.stringify(search),
    revisions.history.value,
  );
  const page = open?.held ?? latest;
  const turn = (to: number[]) => {
    setStarts(to);
    setOpen(undefined);
  };
  const narrow = (change: Filter) => {
    setFilter({ ...filter, ...change });
    turn([]);
  };
  const isBehind = open && latest?.calls[0]?.id !== open.held.calls[0]?.id;
  return (
    <div class="stack">
      <div class="actions filters">
        {tools && (
          <select aria-label="Tool" onChange={(event) => narrow({ tool: event.currentTarget.value || undefined })}>
            <option value="">All tools</option>
            {tools.map(({ name }) => (
              <option key={name}>{name}</option>
            ))}
          </select>
        )}
        <input
          type="search"
          aria-label="Path"
          placeholder="A file or folder"
          onInput={(event) => narrow({ path: event.currentTarget.value.trim() || undefined })}
        />
        {(Object.keys(FLAGS) as (keyof typeof FLAGS)[]).map((flag) => (
          <button
            key={flag}
            type="button"
            class="button"
            aria-pressed={filter[flag] === true}
            onClick={() => narrow({ [flag]: !filter[flag] })}
          >
            {FLAGS[flag]}
          </button>
        ))}
        <span class="kept hint">
          {isBehind ? (
            <button type="button" class="link" onClick={() => setOpen(undefined)}>
              Show new calls
            </button>
          ) : (
            latest && `${count(latest.total, "call")} in this project`
          )}
        </span>
      </div>
      {error && <Notice tone="bad" text={error} />}
      {page?.calls.length === 0 && (
        <Empty icon="clock" title={page.total > 0 ? "No call matches" : "No calls yet"}>
          Calls from agents, the command line and this page appear here with the paths and hosts that they touched.
          Inputs and results are never kept.
        </Empty>
      )}
      {page && page.calls.length > 0 && (
        <ul class="panel rows" aria-label="Calls">
          {page.calls.map((call) => (
            <CallRow
              key={call.id}
              call={latest?.calls.find(({ id }) => id === call.id) ?? call}
              isOpen={open?.id === call.id}
              onToggle={() => setOpen(open?.id === call.id ? undefined : { id: call.id, held: page })}
            />
          ))}
        </ul>
      )}
      {page && (page.older !== null || starts.length > 0) && (
        <div class="actions end">
          <button type="button" class="button" disabled={starts.length === 0} onClick={() => turn(starts.slice(0, -1))}>
            Newer
          </button>
          <button
            type="button"
            class="button"
            disabled={page.older === null}
            onClick={() => page.older !== search.older && turn([...starts, page.older ?? 0])}
          >
            Older
          </button>
        </div>
      )}
    </div>
  );
}
