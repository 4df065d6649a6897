import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { useSome } from "./Some.tsx";
import { count, visible } from "./text.ts";

interface NodeProps {
  name?: string;
  value: unknown;
  /** How many levels start out open. */
  levels: number;
}

function Branch({ name, value, levels }: NodeProps & { value: object }): JSX.Element {
  const entries = Object.entries(value);
  const [isOpen, setOpen] = useState(levels > 0);
  const [shown, more] = useSome(entries, 100, "item");
  const below = entries.length > 20 ? 0 : levels - 1;
  return (
    <details open={isOpen} onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>
        {name !== undefined && <span class="key">{visible(name)}</span>}
        <span class="extent">{count(entries.length, Array.isArray(value) ? "item" : "field")}</span>
      </summary>
      {isOpen && (
        <div class="branch">
          {shown.map(([key, child]) => (
            <Node key={key} name={key} value={child} levels={below} />
          ))}
          {more}
        </div>
      )}
    </details>
  );
}

function Node({ name, value, levels }: NodeProps): JSX.Element {
  if (typeof value === "object" && value !== null && Object.keys(value).length > 0) {
    return <Branch name={name} value={value} levels={levels} />;
  }
  return (
    <div class="leaf">
      {name !== undefined && <span class="key">{visible(name)}</span>}
      <span class={typeof value}>{visible(JSON.stringify(value))}</span>
    </div>
  );
}

export function JsonTree({ value, levels = 3 }: { value: unknown; levels?: number }): JSX.Element {
  return (
    <div class="tree">
      <Node value={value} levels={levels} />
    </div>
  );
}
