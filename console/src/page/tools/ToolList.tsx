import type { JSX } from "preact";
import { useEffect, useMemo, useRef, useState } from "preact/hooks";
import { count, visible } from "../../shared/text.ts";
import { Icon } from "../parts/Icon.tsx";
import { link } from "../route.ts";
import type { Listing, Summary } from "../types.ts";

export function matching(tools: Summary[], query: string): Summary[] {
  const words = query.toLowerCase().split(/\s+/);
  return tools.filter(({ name, title, category, subcategory, description }) => {
    const text = [name, title, category, subcategory, description].join(" ").toLowerCase();
    return words.every((word) => text.includes(word));
  });
}

/** By category, and those without one last. */
function grouped(tools: Summary[]): [string, Summary[]][] {
  const groups = new Map<string, Summary[]>();
  for (const tool of tools) {
    const name = [tool.category, tool.subcategory].filter(Boolean).join(" / ");
    groups.set(name, [...(groups.get(name) ?? []), tool]);
  }
  return [...groups].sort(([a], [b]) => Number(!a) - Number(!b) || a.localeCompare(b));
}

/** The arrow keys go from the search box through the tools, so that Tab need not. */
function moveFocus(event: KeyboardEvent & { currentTarget: HTMLElement }): void {
  const stops = [...event.currentTarget.querySelectorAll<HTMLElement>("input, a")];
  const at = stops.indexOf(event.target as HTMLElement);
  if (event.key === "Enter" && at === 0) stops[1]?.click();
  if (event.key !== "ArrowDown" && event.key !== "ArrowUp") return;
  event.preventDefault();
  stops[at + (event.key === "ArrowDown" ? 1 : -1)]?.focus();
}

export function ToolList({ listing, chosen }: { listing: Listing; chosen?: string }): JSX.Element {
  const [query, setQuery] = useState("");
  const search = useRef<HTMLInputElement>(null);
  const groups = useMemo(() => grouped(matching(listing.tools, query)), [listing, query]);
  const tabStop = groups.some(([, tools]) => tools.some(({ name }) => name === chosen))
    ? chosen
    : groups[0]?.[1][0]?.name;
  useEffect(() => {
    const focusOnSlash = (event: KeyboardEvent) => {
      if (event.key !== "/" || (event.target as Element).matches("input, textarea, select")) return;
      event.preventDefault();
      search.current?.select();
    };
    addEventListener("keydown", focusOnSlash);
    return () => removeEventListener("keydown", focusOnSlash);
  }, []);
  return (
    <nav class="tools" aria-label="Tools" onKeyDown={moveFocus}>
      <label class="search">
        <Icon name="search" />
        <input
          ref={search}
          type="search"
          aria-label="Search tools"
          placeholder={`Search ${count(listing.tools.length, "tool")}`}
          value={query}
          onInput={(event) => setQuery(event.currentTarget.value)}
        />
        {!query && <kbd>/</kbd>}
      </label>
      <div class="groups">
        {groups.map(([category, tools]) => (
          <section key={category}>
            <h2>{visible(category) || (groups.length > 1 ? "Other" : "Tools")}</h2>
            {tools.map(({ name, title, description, pending, lapsed }) => (
              <a
                key={name}
                href={link("tools", name)}
                tabIndex={name === tabStop ? 0 : -1}
                aria-current={name === chosen ? "page" : undefined}
              >
                <span class="name">{name}</span>
                {pending.length > 0 && (
                  <span
                    class="dot warn"
                    role="img"
                    title={lapsed ? "Changed since you approved it" : "Asks for access"}
                  />
                )}
                <span class="about">{visible(description.slice(0, 100) || (title ?? ""))}</span>
              </a>
            ))}
          </section>
        ))}
        {groups.length === 0 && <p class="aside">No tool has those words in its name, category or description.</p>}
      </div>
      {listing.problems.length > 0 && (
        <a class="broken" href={link("tools")}>
          {count(listing.problems.length, "problem")} to mend
        </a>
      )}
    </nav>
  );
}
