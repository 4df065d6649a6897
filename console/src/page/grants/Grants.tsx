// One tool's grants: what it has, what it asks for, and what the person adds in their own words.

import type { JSX } from "preact";
import { useRef, useState } from "preact/hooks";
import { sentence, visible } from "../../shared/text.ts";
import { messageOf, post, toolPath } from "../api.ts";
import { Refusals } from "../history/Effects.tsx";
import { revisions, useLoaded } from "../live.ts";
import { ask, report, toast } from "../parts/dialogs.tsx";
import { Notice, Panel } from "../parts/notices.tsx";
import type { Review, Tool } from "../types.ts";
import { GrantList } from "./GrantList.tsx";

/** By their keys in toolcell.toml, each with an example. */
const KINDS = {
  read: ["Read", "src or **/*.md"],
  write: ["Read and write", "docs"],
  net: ["Send requests to", "GET api.example.com/v1"],
  secrets: ["Use the secret", "GITHUB_TOKEN"],
  run: ["Run the command", "deploy=./deploy.sh {target:staging|prod}"],
} as const;

/** What to review in place of the plain offer. */
type Scope = { typed?: Record<string, string[]>; beyond?: true };

async function approve(name: string, { seal }: Review, scope: Scope = {}): Promise<void> {
  try {
    await post(toolPath(name, "approve"), { seal, ...scope });
    toast(`Approved \`${name}\``);
  } finally {
    revisions.tools.value++;
  }
}

async function revoke({ name, file, siblings }: Tool): Promise<void> {
  const body = (
    <p>
      {siblings.length > 1 ? `Every tool in ${file}` : "It"} loses all that you approved, at once and in running servers
      too. <code>toolcell.toml</code> and other people's approvals stay as they are.
    </p>
  );
  if (!(await ask({ title: `Revoke your approval of ${name}?`, body, yes: "Revoke" }))) return;
  await post(toolPath(name, "revoke"));
  toast(`Revoked your approval of \`${name}\``);
  revisions.tools.value++;
}

function Offer({ review, tool }: { review: Review; tool: Tool }): JSX.Element {
  return (
    <>
      {review.differences.length > 0 && (
        <div class="changes">
          <h3>Its file has changed since you approved it</h3>
          <ul>
            {review.differences.map((text) => (
              <li key={text}>{visible(sentence(text))}</li>
            ))}
          </ul>
        </div>
      )}
      <GrantList grants={review.offered} otherwise="No further access." />
      {review.warnings.map((text) => (
        <Notice key={text} tone="warn" text={text} />
      ))}
      {review.offered.length > 0 && (
        <p class="muted">
          {review.writesSettings ? "This is also written to " : "This is for you alone, and does not change "}
          <code>toolcell.toml</code>.
        </p>
      )}
      {tool.siblings.length > 1 && (
        <p class="muted">
          This goes for every tool in <code>{tool.file}</code>: {tool.siblings.join(", ")}.
        </p>
      )}
      {tool.ownCard !== null && !tool.approved && (
        <p class="muted">
          It has a card of its own. Once you approve the tool, agent clients show that card and run its code.
        </p>
      )}
    </>
  );
}

/** Shows a review in a dialog, and approves it on a yes. Resolves to whether it did. */
async function reviewApart(tool: Tool, scope: Scope, yes: string): Promise<boolean> {
  const review = await post<Review>(toolPath(tool.name, "review"), scope);
  const body = <Offer review={review} tool={tool} />;
  if (!(await ask({ title: `Allow ${tool.name} (${review.digest.slice(0, 12)}) to`, body, yes }))) return false;
  await approve(tool.name, review, scope);
  return true;
}

/** Its field is never filled in for the person: a typed path can lift a protection, and a tool's path must not. */
function OwnWords({ tool }: { tool: Tool }): JSX.Element {
  const [kind, setKind] = useState<keyof typeof KINDS>("read");
  const [text, setText] = useState("");
  const [error, setError] = useState("");
  const offer = async () => {
    setError("");
    if (await reviewApart(tool, { typed: { [kind]: [text.trim()] } }, "Allow")) setText("");
  };
  const submit = (event: Event) => {
    event.preventDefault();
    offer().catch((cause) => setError(messageOf(cause)));
  };
  return (
    <form class="body stack" onSubmit={submit}>
      <div class="typed">
        <select
          aria-label="Kind of grant"
          value={kind}
          onChange={(event) => setKind(event.currentTarget.value as typeof kind)}
        >
          {Object.entries(KINDS).map(([key, [label]]) => (
            <option key={key} value={key}>
              {label}
            </option>
          ))}
        </select>
        <input
          aria-label="What to grant"
          required
          autocomplete="off"
          spellcheck={false}
          placeholder={KINDS[kind][1]}
          value={text}
          onInput={(event) => setText(event.currentTarget.value)}
        />
        <button type="submit" class="button">
          Review
        </button>
      </div>
      {error && <Notice tone="bad" text={error} />}
      <p class="hint">
        Files such as <code>.env</code> and <code>.git</code> stay protected under any broad grant. Only typing that
        very path lifts the protection.
      </p>
    </form>
  );
}

/** It holds on to the review that was first shown, so that the offer cannot change under a click. */
function Asked({ tool, latest }: { tool: Tool; latest: Review }): JSX.Element {
  const [review, setReview] = useState(latest);
  return (
    <Panel
      title="It asks to"
      extra={
        <span class="mono muted" title="SHA-256">
          {review.digest.slice(0, 12)}
        </span>
      }
    >
      <div class="body stack">
        <Offer review={review} tool={tool} />
        {review.seal !== latest.seal && (
          <Notice tone="warn" text="This offer has changed since it was shown">
            <button type="button" class="link" onClick={() => setReview(latest)}>
              Show the new one
            </button>
          </Notice>
        )}
        <div class="actions">
          <button
            type="button"
            class="button primary"
            disabled={review.seal !== latest.seal}
            onClick={() => approve(tool.name, review).catch(report)}
          >
            {review.offered.length > 0 ? "Allow" : "Approve"}
          </button>
        </div>
      </div>
    </Panel>
  );
}

/** What goes past an earlier choice, and so takes a yes of its own. */
function Beyond({ tool, review }: { tool: Tool; review: Review }): JSX.Element {
  const isOpen = useRef(false);
  const open = async () => {
    if (isOpen.current) return;
    isOpen.current = true;
    await reviewApart(tool, { beyond: true }, "Grant wider access").catch(report);
    isOpen.current = false;
  };
  return (
    <Panel title="It would also like to">
      <div class="body stack">
        <GrantList grants={review.beyond} />
        <p class="muted">
          This goes beyond what you or your team chose for it.
          {review.offered.length > 0 && " Allow, above, does not grant it."}
        </p>
        <div class="actions">
          <button type="button" class="button" onClick={open}>
            Review wider access
          </button>
        </div>
      </div>
    </Panel>
  );
}

export function Grants({ tool }: { tool: Tool }): JSX.Element {
  const revision = revisions.tools.value;
  const { value: review, error } = useLoaded(() => post<Review>(toolPath(tool.name, "review")), tool.name, revision);
  const awaitsApproval = review?.digest === tool.digest && (tool.lapsed || (tool.ownCard !== null && !tool.approved));
  const isOpen = review && (review.offered.length > 0 || awaitsApproval);
  const mayRevoke = tool.approved || tool.lapsed;
  return (
    <div class="columns">
      <div class="stack loose">
        {error && <Notice tone="bad" text={error} />}
        {tool.suspended && (
          <Notice
            tone="warn"
            text="Its config or environment is not as you approved it, so it may not write, send or run"
          />
        )}
        {isOpen && <Asked tool={tool} latest={review} />}
        {review && review.beyond.length > 0 && <Beyond tool={tool} review={review} />}
        <Panel
          title="It may"
          extra={
            mayRevoke && (
              <button type="button" class="link bad" onClick={() => revoke(tool).catch(report)}>
                Revoke
              </button>
            )
          }
        >
          <div class="body">
            <GrantList grants={tool.granted} otherwise="Compute, and nothing else." />
          </div>
        </Panel>
      </div>
      <div class="stack loose">
        <Panel title="Grant something else">
          <OwnWords tool={tool} />
        </Panel>
        {review && review.refusals.length > 0 && (
          <Panel title="Lately refused">
            <div class="body">
              <Refusals refusals={review.refusals} />
            </div>
          </Panel>
        )}
      </div>
    </div>
  );
}
