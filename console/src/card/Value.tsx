// A JSON value: as a table where it holds rows, and as a tree otherwise.

import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { Choice } from "../shared/Choice.tsx";
import { JsonTree } from "../shared/JsonTree.tsx";
import { isObject } from "../shared/mcp.ts";
import { useSome } from "../shared/Some.tsx";
import { count, visible } from "../shared/text.ts";

type Row = Record<string, unknown>;

const MAX_COLUMNS = 12;
const MAX_CELL_LENGTH = 500;

function columnsOf(rows: Row[]): string[] {
  return [...new Set(rows.flatMap(Object.keys))];
}

function isTable(value: unknown): value is Row[] {
  if (!Array.isArray(value) || !value.every(isObject)) return false;
  const { length } = columnsOf(value);
  return length > 0 && length <= MAX_COLUMNS;
}

function cell(value: unknown): string {
  const text = typeof value === "string" ? value : (JSON.stringify(value) ?? "");
  return visible(text.length > MAX_CELL_LENGTH ? `${text.slice(0, MAX_CELL_LENGTH)}…` : text);
}

export function Fields({ fields }: { fields: [string, unknown][] }): JSX.Element {
  const [shown, more] = useSome(fields, 20, "field");
  return (
    <div class="fields">
      {shown.map(([name, value]) => (
        <span key={name}>
          <span class="muted">{visible(name)}</span> {cell(value)}
        </span>
      ))}
      {more}
    </div>
  );
}

function Table({ rows }: { rows: Row[] }): JSX.Element {
  const [shown, more] = useSome(rows, 100, "row");
  const columns = columnsOf(rows).map((name) => {
    const isNumeric = shown.some((row) => typeof row[name] === "number");
    return { name, style: isNumeric ? "numeric" : undefined };
  });
  return (
    <div class="table">
      <table>
        <thead>
          <tr>
            {columns.map(({ name, style }) => (
              <th key={name} class={style}>
                {visible(name)}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {shown.map((row, index) => (
            <tr key={index}>
              {columns.map(({ name, style }) => (
                <td key={name} class={style}>
                  {Object.hasOwn(row, name) && cell(row[name])}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
      {more}
    </div>
  );
}

export function Value({ value }: { value: unknown }): JSX.Element {
  const [view, setView] = useState<"Table" | "JSON">("Table");
  const fields: [string, unknown][] = isObject(value) ? Object.entries(value) : [["", value]];
  const [name, rows] = fields.find(([, field]) => isTable(field)) ?? [];
  if (!isTable(rows)) return <JsonTree value={value} />;
  const others = fields.filter(([other]) => other !== name);
  return (
    <div class="stack">
      <div class="bar">
        <span class="muted">
          {name && `${visible(name)} · `}
          {count(rows.length, "row")}
        </span>
        <Choice label="Show as" options={["Table", "JSON"]} chosen={view} onChoose={setView} />
      </div>
      {view === "Table" ? <Table rows={rows} /> : <JsonTree value={value} />}
      {view === "Table" && others.length > 0 && <Fields fields={others} />}
    </div>
  );
}
