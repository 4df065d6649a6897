import Papa from "papaparse";

export const description = "Counts the rows of a large table.";
export const inputSchema = { type: "object" };

export function handler() {
  const table = `id,name,score\n${"1,Ann,2.5\n".repeat(200_000)}`;
  return Papa.parse(table, { header: true, skipEmptyLines: true }).data.length;
}
