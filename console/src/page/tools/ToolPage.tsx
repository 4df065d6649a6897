import type { JSX } from "preact";
import { get, toolPath } from "../api.ts";
import { Standing } from "../grants/GrantList.tsx";
import { Grants } from "../grants/Grants.tsx";
import { History } from "../history/History.tsx";
import { revisions, useLoaded } from "../live.ts";
import { Icon } from "../parts/Icon.tsx";
import { Notice, Prose } from "../parts/notices.tsx";
import { link } from "../route.ts";
import { Try } from "../try/Try.tsx";
import type { Tool } from "../types.ts";
import { About } from "./About.tsx";

export function ToolPage({ name, tab = "try" }: { name: string; tab?: string }): JSX.Element {
  const { value: tool, error } = useLoaded(() => get<Tool>(toolPath(name)), name, revisions.tools.value);
  return (
    <div class="page stack loose">
      <a class="back link" href={link("tools")}>
        <Icon name="back" /> All tools
      </a>
      {error && <Notice tone="bad" text={error} />}
      {tool && (
        <>
          <header>
            <div class="actions">
              <h1>{tool.name}</h1>
              <Standing tool={tool} />
            </div>
            <p class={tab === "about" ? "lead" : "lead short"}>
              <Prose text={tool.description.replace(/(?<=\S)\n(?=[a-z`])/g, " ")} />
            </p>
          </header>
          <nav class="tabs" aria-label="This tool">
            {["Try", "Grants", "History", "About"].map((label) => (
              <a
                key={label}
                href={link("tools", name, label.toLowerCase())}
                aria-current={label.toLowerCase() === tab ? "page" : undefined}
              >
                {label}
                {label === "Grants" && tool.pending.length > 0 && <span class="dot warn" />}
              </a>
            ))}
          </nav>
          {/* Hidden rather than removed, so that a look at the grants costs neither the input nor a running call. */}
          <div hidden={tab !== "try"}>
            <Try key={JSON.stringify(tool.formSchema)} tool={tool} />
          </div>
          {tab === "grants" && <Grants tool={tool} />}
          {tab === "history" && <History only={name} />}
          {tab === "about" && <About tool={tool} />}
        </>
      )}
    </div>
  );
}
