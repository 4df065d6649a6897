import { Fragment, type JSX } from "preact";
import { useState } from "preact/hooks";
import { Diff } from "../../shared/Diff.tsx";
import { count, duration, visible } from "../../shared/text.ts";
import { get, post } from "../api.ts";
import { revisions, useLoaded } from "../live.ts";
import { report, toast } from "../parts/dialogs.tsx";
import { Notice } from "../parts/notices.tsx";
import { link } from "../route.ts";
import type { Entry } from "../types.ts";
import { Effects } from "./Effects.tsx";

const TODAY = new Intl.DateTimeFormat(undefined, { timeStyle: "medium", hourCycle: "h23" });
const EARLIER = new Intl.DateTimeFormat(undefined, {
  month: "short",
  day: "numeric",
  hour: "2-digit",
  minute: "2-digit",
  hourCycle: "h23",
});

function when(time: string): string {
  const date = new Date(time);
  return (date.toDateString() === new Date().toDateString() ? TODAY : EARLIER).format(date);
}

function gist({ changed, read, moreReads, sent, refusals }: Entry): string {
  const reads = read.length + moreReads;
  const parts = [
    changed.length === 1
      ? `${changed[0]?.change} ${changed[0]?.path}`
      : changed.length > 0 && `changed ${count(changed.length, "path")}`,
    ...sent.slice(0, 2).map((item) => (item.type === "request" ? `${item.method} ${item.url}` : `ran ${item.name}`)),
    changed.length === 0 && reads > 0 && `read ${reads === 1 ? read[0] || "." : count(reads, "path")}`,
    refusals[0] && `refused ${refusals[0].action} ${refusals[0].target}`,
  ];
  return visible(parts.filter(Boolean).join(" · "));
}

async function undo({ id, changed }: Entry): Promise<void> {
  await post(`/api/history/${id}/undo`);
  toast(`Undid the changes to ${count(changed.length, "path")}`);
  revisions.history.value++;
}

function Changes({ id }: { id: string }): JSX.Element {
  const { value, error } = useLoaded(() => get<{ diff: string; isCut: boolean }>(`/api/history/${id}/diff`), id, 0);
  return (
    <>
      {error && <Notice tone="warn" text={error} />}
      {value && <Diff diff={value.diff} />}
      {value?.isCut && <Notice tone="warn" text={`This diff is cut short; \`toolcell diff ${id}\` prints all of it`} />}
    </>
  );
}

function Caller({ client, conversation, confirmedBy }: Entry): JSX.Element | null {
  const facts = Object.entries({ "Called by": client, Conversation: conversation, "Confirmed by": confirmedBy });
  const known = facts.filter(([, value]) => value);
  if (known.length === 0) return null;
  return (
    <dl class="facts">
      {known.map(([label, value = ""]) => (
        <Fragment key={label}>
          <dt>{label}</dt>
          <dd>{visible(value)}</dd>
        </Fragment>
      ))}
    </dl>
  );
}

function Details({ call }: { call: Entry }): JSX.Element {
  const hasChanges = call.changed.length > 0;
  // A held page may no longer be among those that are fetched again.
  const [wasUndoneHere, setUndoneHere] = useState(false);
  return (
    <div class="details stack">
      {call.unfinished && (
        <Notice
          tone="warn"
          text="It is still running, or its process was killed. It may have done more than is listed"
        />
      )}
      <Caller {...call} />
      {gist(call) ? (
        <Effects call={call} read={call.read} moreReads={call.moreReads} />
      ) : (
        !call.unfinished && <p class="muted">It touched no file and sent nothing.</p>
      )}
      {hasChanges && <Changes id={call.id} />}
      <div class="actions">
        {hasChanges && !call.undone && !wasUndoneHere && (
          <button type="button" class="button" onClick={() => undo(call).then(() => setUndoneHere(true), report)}>
            Undo
          </button>
        )}
        {call.digest && call.refusals.length > 0 && (
          <a class="button" href={link("tools", call.tool, "grants")}>
            Review its grants
          </a>
        )}
        <span class="hint">
          Call <span class="mono">{call.id}</span>
          {call.digest && (
            <>
              , tool <span class="mono">{call.digest.slice(0, 12)}</span>
            </>
          )}
        </span>
      </div>
    </div>
  );
}

export function CallRow({
  call,
  isOpen,
  onToggle,
}: {
  call: Entry;
  isOpen: boolean;
  onToggle: () => void;
}): JSX.Element {
  const tone = call.error ? "bad" : call.unfinished ? "open" : call.refusals.length > 0 ? "warn" : "good";
  return (
    <li class="call">
      <button type="button" data-call={call.id} aria-expanded={isOpen} onClick={onToggle}>
        <span class={`dot ${tone}`} />
        <time class="muted" dateTime={call.time}>
          {when(call.time)}
        </time>
        <strong>{visible(call.tool)}</strong>
        <span class="gist">
          {call.error && <span class="badge bad">{call.error.replace("_", " ")}</span>}
          {call.unfinished && <span class="badge warn">unfinished</span>}
          {call.dryRun && <span class="badge">dry run</span>}
          {call.undone && <span class="badge">undone</span>}
          {gist(call)}
        </span>
        <span class="took muted">
          {call.client && <span class="client">{visible(call.client)}</span>}
          {!call.unfinished && duration(call.durationMicros)}
        </span>
      </button>
      {isOpen && <Details call={call} />}
    </li>
  );
}
