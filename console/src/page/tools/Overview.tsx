// What is shown until a tool is chosen.

import type { JSX } from "preact";
import { useSome } from "../../shared/Some.tsx";
import { count, sentence, visible } from "../../shared/text.ts";
import { Empty, Notice, Panel, Prose } from "../parts/notices.tsx";
import { link } from "../route.ts";
import type { Listing } from "../types.ts";

const STEPS = [
  ["Write a tool", "In Rust, TypeScript or Python.", "toolcell new hello --lang rust"],
  ["Build it", "It appears here as soon as it is built.", "toolcell build"],
  ["Connect an agent", "Its calls show up under History.", "toolcell connect --help"],
];

export function Overview({ listing }: { listing: Listing }): JSX.Element {
  const { tools, workspace, isComplete } = listing;
  const [problems, more] = useSome(listing.problems, 20, "problem");
  const waiting = tools.filter((tool) => tool.pending.length > 0).length;
  return (
    <div class="page overview stack loose">
      <header>
        <h1>{tools.length > 0 ? count(tools.length, "tool") : isComplete ? "No tools yet" : "Loading tools"}</h1>
        <p class="lead">
          Each call runs in a fresh sandbox, and sees only what you allow of <code>{visible(workspace)}</code>.
        </p>
      </header>
      {!isComplete && (
        <p class="actions muted" role="status">
          <span class="spinner" /> Compiling new files…
        </p>
      )}
      {waiting > 0 && (
        <Notice
          tone="warn"
          text={`${count(waiting, "tool")} ${waiting === 1 ? "asks" : "ask"} for access that you have not given`}
        >
          <a class="link" href={link("grants")}>
            Review
          </a>
        </Notice>
      )}
      {problems.length > 0 && (
        <Panel title="Problems">
          <ul class="rows">
            {problems.map(({ file, message }) => (
              <li key={file + message} class="problem">
                <span class="dot bad" />
                <div>
                  <p class="mono">{visible(file)}</p>
                  <p class="muted">
                    <Prose text={sentence(message)} />
                  </p>
                </div>
              </li>
            ))}
          </ul>
          {more}
        </Panel>
      )}
      <div class={tools.length > 0 ? "teaching stack loose" : "stack loose"}>
        <Empty icon="drop" title="Drop a .wasm file anywhere on this page">
          It is checked, put in <code>tools/</code>, and callable at once with nothing granted.
        </Empty>
        <ol class="steps">
          {STEPS.map(([title, text, command]) => (
            <li key={title}>
              <h2>{title}</h2>
              <p class="muted">{text}</p>
              <code>{command}</code>
            </li>
          ))}
        </ol>
      </div>
    </div>
  );
}
