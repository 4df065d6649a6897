import type { JSX } from "preact";
import { visible } from "../../shared/text.ts";
import { Icon } from "../parts/Icon.tsx";
import type { Grant, Summary } from "../types.ts";

function Phrase({ text, subject }: Grant): JSX.Element {
  const start = subject ? text.lastIndexOf(` ${subject}`) + 1 : 0;
  if (start === 0) return <p>{visible(text)}</p>;
  return (
    <p>
      {visible(text.slice(0, start))}
      <code>{visible(subject)}</code>
      {visible(text.slice(start + subject.length))}
    </p>
  );
}

export function GrantList({ grants, otherwise }: { grants: Grant[]; otherwise?: string }): JSX.Element {
  if (grants.length === 0) return <p class="muted">{otherwise}</p>;
  return (
    <ul class="grants">
      {grants.map((grant) => (
        <li key={grant.text}>
          <Icon name={grant.kind} />
          <Phrase {...grant} />
        </li>
      ))}
    </ul>
  );
}

const REACH = { read: "Reads files", write: "Writes files", net: "Network", secret: "Secrets", run: "Runs commands" };

/** What a tool may do, at a glance. */
export function Standing({ tool }: { tool: Summary }): JSX.Element {
  const held = Object.entries(REACH).filter(([kind]) => tool.granted.some((grant) => grant.kind === kind));
  return (
    <>
      {held.map(([kind, label]) => (
        <span key={kind} class="badge accent">
          <Icon name={kind as Grant["kind"]} />
          {label}
        </span>
      ))}
      {held.length === 0 && <span class="badge">Nothing granted</span>}
      {tool.lapsed && <span class="badge warn">Approval lapsed</span>}
    </>
  );
}
