import { type ComponentChildren, Fragment, type JSX } from "preact";
import { JsonTree } from "../../shared/JsonTree.tsx";
import { size, visible } from "../../shared/text.ts";
import { GrantList } from "../grants/GrantList.tsx";
import { Panel } from "../parts/notices.tsx";
import type { Tool } from "../types.ts";

export function About({ tool }: { tool: Tool }): JSX.Element {
  const rules = [
    tool.confirmation && `A person confirms each call, because ${tool.confirmation}.`,
    tool.prerequisites.length > 0 && `It runs only after ${tool.prerequisites.join(" and ")}.`,
    tool.runsOnce && "It limits how it is run again in one conversation.",
  ];
  const facts: Record<string, ComponentChildren> = {
    Title: visible(tool.title ?? ""),
    File: `${tool.file}, ${size(tool.size)}`,
    Origin: visible(tool.origin) + (tool.own ? ". It is your own, and keeps its grants when rebuilt." : ""),
    "SHA-256": <span class="mono">{tool.digest}</span>,
    Needs: <GrantList grants={tool.needs} otherwise="Nothing" />,
    Has: <GrantList grants={tool.granted} otherwise="Nothing" />,
    Card: tool.ownCard === null ? "The built-in one" : "Its own",
    "Call rules": visible(rules.filter(Boolean).join("\n")),
    "Follow-ups": visible(tool.commands.map(({ command, description }) => `${command}: ${description}`).join("\n")),
  };
  return (
    <div class="columns">
      <div class="stack loose">
        <Panel title="Facts">
          <dl class="facts body">
            {Object.entries(facts).map(
              ([name, fact]) =>
                fact && (
                  <Fragment key={name}>
                    <dt>{name}</dt>
                    <dd>{fact}</dd>
                  </Fragment>
                ),
            )}
          </dl>
        </Panel>
        <Panel title="Limits">
          <dl class="limits body">
            {Object.entries(tool.limits).map(([name, limit]) => (
              <div key={name}>
                <dt>{name}</dt>
                <dd>{limit.toLocaleString("en")}</dd>
              </div>
            ))}
          </dl>
        </Panel>
      </div>
      <div class="stack loose">
        <Panel title="Input schema">
          <div class="body">
            <JsonTree value={tool.inputSchema} />
          </div>
        </Panel>
        {tool.outputSchema !== null && (
          <Panel title="Output schema">
            <div class="body">
              <JsonTree value={tool.outputSchema} />
            </div>
          </Panel>
        )}
      </div>
    </div>
  );
}
