// Long things, a part at a time, so that no result can stall the page.

import type { ComponentChildren, JSX } from "preact";
import { useState } from "preact/hooks";
import { count, visible } from "./text.ts";

/** The first items, and a button for more while there are any. */
export function useSome<T>(items: T[], step: number, noun: string): [T[], ComponentChildren] {
  const [most, setMost] = useState(step);
  const more = items.length > most && (
    <button type="button" class="more" onClick={() => setMost(most * 4)}>
      Show more <span>{count(items.length - most, noun)} left</span>
    </button>
  );
  return [items.slice(0, most), more];
}

export function Text({ text }: { text: string }): JSX.Element {
  const [lines, more] = useSome(text.match(/[^\n]{1,2000}\n?|\n/g) ?? [], 200, "line");
  return (
    <div>
      <pre class="text">{visible(lines.join(""))}</pre>
      {more}
    </div>
  );
}
