// What a call touched, sent and was refused.

import type { JSX } from "preact";
import { useSome } from "../../shared/Some.tsx";
import { count, visible } from "../../shared/text.ts";
import type { Effects as Done, Refusal } from "../types.ts";

type Line = [verb: string, target: string, note?: string];

function Lines({ lines, tone = "" }: { lines: Line[]; tone?: string }): JSX.Element | null {
  const [shown, more] = useSome(lines, 10, "line");
  if (lines.length === 0) return null;
  return (
    <div>
      <ul class={`effects ${tone}`}>
        {shown.map(([verb, target, note], index) => (
          <li key={index}>
            <span class="verb">{visible(verb)}</span>
            <span>
              <span class="mono">{visible(target)}</span> {note && <span class="muted">· {visible(note)}</span>}
            </span>
          </li>
        ))}
      </ul>
      {more}
    </div>
  );
}

export function Refusals({ refusals }: { refusals: Refusal[] }): JSX.Element {
  return (
    <Lines tone="refused" lines={refusals.map(({ action, target, reason }) => [`refused ${action}`, target, reason])} />
  );
}

export function Effects({
  call,
  read = [],
  moreReads = 0,
}: {
  call: Done;
  read?: string[];
  moreReads?: number;
}): JSX.Element {
  const sent = call.sent.map(
    (item): Line =>
      item.type === "request"
        ? [item.method, item.url, `${item.status ?? "no answer"}`]
        : ["ran", item.name, `exit status ${item.status ?? "unknown"}`],
  );
  return (
    <div>
      <Refusals refusals={call.refusals} />
      <Lines lines={call.changed.map(({ change, path }) => [change, path])} />
      <Lines lines={sent} />
      <Lines lines={read.map((path) => ["read", path || "."])} />
      {moreReads > 0 && <p class="hint">and {count(moreReads, "more read")}</p>}
    </div>
  );
}
