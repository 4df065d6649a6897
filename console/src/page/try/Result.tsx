// A call as it runs and once it has ended.

import type { JSX } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { Choice } from "../../shared/Choice.tsx";
import type { Block } from "../../shared/mcp.ts";
import { Text } from "../../shared/Some.tsx";
import { count, duration, size, visible } from "../../shared/text.ts";
import { Effects } from "../history/Effects.tsx";
import { Notice, Panel } from "../parts/notices.tsx";
import { YesOrNo } from "../parts/YesOrNo.tsx";
import { link } from "../route.ts";
import type { Outcome } from "../types.ts";
import { CardFrame } from "./CardFrame.tsx";
import type { Run } from "./useRun.ts";

function Status({ run: { tool, outcome, progress, question, dryRun } }: { run: Run }): JSX.Element {
  if (!outcome) {
    return (
      <div class="actions status">
        <span class="spinner" />
        <strong role="status">{question ? "Waiting for you" : "Running"}</strong>
        {progress?.total ? <progress aria-label="Progress" value={progress.done} max={progress.total} /> : null}
        {progress && <span class="muted">{visible(progress.message ?? `${progress.done}`)}</span>}
      </div>
    );
  }
  const { error, changed, durationMicros } = outcome;
  return (
    <div class="actions status">
      <span class={error ? "dot bad" : "dot good"} />
      <strong role="status">{error ? (error.kind === "cancelled" ? "Cancelled" : "Failed") : "Done"}</strong>
      <span class="muted">in {duration(durationMicros)}</span>
      {dryRun && <span class="badge">Dry run: nothing was changed</span>}
      {!dryRun && changed.length > 0 && (
        <a class="link" href={link("tools", tool.name, "history")}>
          Changed {count(changed.length, "path")}
        </a>
      )}
    </div>
  );
}

function textOf(block: Block): string {
  if (block.type === "text") return block.text;
  if (block.type !== "resource") return `[${block.mimeType}, ${size(Math.floor(block.data.length * 0.75))}]`;
  return `[${block.resource.uri}]\n${block.resource.text ?? "(binary)"}`;
}

function ModelView({ outcome: { result } }: { outcome: Outcome }): JSX.Element {
  const blocks = result.content ?? [];
  const length = blocks.reduce((sum, block) => sum + (block.type === "text" ? block.text.length : 0), 0);
  return (
    <Panel title="What the model reads" extra={<span class="hint">{count(length, "character")}</span>}>
      <div class="body stack scrolling">
        {blocks.map((block, index) => (
          <Text key={index} text={textOf(block)} />
        ))}
      </div>
    </Panel>
  );
}

function Logs({ logs: { stdout, stderr, truncated } }: Outcome): JSX.Element | null {
  if (!stdout && !stderr) return null;
  return (
    <Panel title="Logs" extra={truncated && <span class="hint">It printed more than is kept</span>}>
      <div class="body stack scrolling">
        {Object.entries({ stdout, stderr }).map(
          ([name, text]) =>
            text && (
              <div key={name}>
                <h3 class="hint">{name}</h3>
                <Text text={text} />
              </div>
            ),
        )}
      </div>
    </Panel>
  );
}

export function Result({ run, onAnswer }: { run: Run; onAnswer: (yes: boolean) => Promise<void> }): JSX.Element {
  const { tool, outcome, question, trouble } = run;
  const [which, setWhich] = useState<"Its own" | "Built-in">("Its own");
  const top = useRef<HTMLDivElement>(null);
  // In a narrow window, or beside a long form, the result would start out of sight.
  useEffect(() => void top.current?.firstElementChild?.scrollIntoView({ block: "nearest" }), []);
  if (trouble)
    return (
      <div>
        <Notice tone="bad" text={trouble} />
      </div>
    );
  const choice = tool.ownCard !== null && (
    <Choice label="Which card" options={["Its own", "Built-in"]} chosen={which} onChoose={setWhich} />
  );
  return (
    <div ref={top} class="result stack">
      <Status run={run} />
      {question && (
        <Panel title="Confirm">
          <div class="body stack">
            <YesOrNo key={question.id} text={question.text} onAnswer={onAnswer} />
          </div>
        </Panel>
      )}
      <div class="views" hidden={question !== undefined}>
        <Panel title="Card" extra={choice}>
          <CardFrame
            key={which}
            html={(which === "Its own" && tool.ownCard) || tool.builtInCard}
            input={run.input}
            outcome={outcome}
          />
        </Panel>
        {outcome && <ModelView outcome={outcome} />}
      </div>
      {outcome && outcome.refusals.length + outcome.sent.length > 0 && (
        <Panel title="Sent and refused">
          <div class="body">
            <Effects call={{ ...outcome, changed: [] }} />
          </div>
        </Panel>
      )}
      {outcome && <Logs {...outcome} />}
    </div>
  );
}
