// What every tool may do and asks for, in one place.

import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { useSome } from "../../shared/Some.tsx";
import { count } from "../../shared/text.ts";
import { Empty, Panel } from "../parts/notices.tsx";
import { link } from "../route.ts";
import { matching } from "../tools/ToolList.tsx";
import type { Summary } from "../types.ts";
import { GrantList } from "./GrantList.tsx";

function Group({
  title,
  tools,
  show,
}: {
  title: string;
  tools: Summary[];
  show: "pending" | "granted";
}): JSX.Element | null {
  const [shown, more] = useSome(tools, 50, "tool");
  if (tools.length === 0) return null;
  return (
    <Panel title={title} extra={<span class="muted">{count(tools.length, "tool")}</span>}>
      <ul class="rows">
        {shown.map((tool) => (
          <li key={tool.name} class="access">
            <div class="actions">
              <strong>{tool.name}</strong>
              {tool.lapsed && <span class="badge warn">Approval lapsed</span>}
            </div>
            <GrantList grants={tool[show]} otherwise="Its file has changed." />
            <a class="button" href={link("tools", tool.name, "grants")}>
              {show === "pending" ? "Review" : "Manage"}
            </a>
          </li>
        ))}
      </ul>
      {more}
    </Panel>
  );
}

export function Access({ tools }: { tools: Summary[] }): JSX.Element {
  const [query, setQuery] = useState("");
  const involved = tools.filter((tool) => tool.lapsed || tool.granted.length + tool.pending.length > 0);
  const found = matching(involved, query);
  return (
    <div class="page stack loose">
      <header>
        <h1>Grants</h1>
        <p class="lead">A tool's needs are a request. Only you grant, and only to the exact bytes that you reviewed.</p>
      </header>
      {involved.length > 12 && (
        <input
          type="search"
          aria-label="Search tools"
          placeholder="Search tools"
          value={query}
          onInput={(event) => setQuery(event.currentTarget.value)}
        />
      )}
      <Group title="Asking" tools={found.filter((tool) => tool.lapsed || tool.pending.length > 0)} show="pending" />
      <Group title="Allowed" tools={found.filter((tool) => tool.granted.length > 0)} show="granted" />
      {involved.length === 0 ? (
        <Empty icon="secret" title="Nothing is granted, and no tool asks">
          A tool that needs files, the network, a secret or a command is listed here for you to decide.
        </Empty>
      ) : (
        involved.length < tools.length && (
          <p class="muted">{count(tools.length - involved.length, "other tool")} can compute, and nothing else.</p>
        )
      )}
    </div>
  );
}
