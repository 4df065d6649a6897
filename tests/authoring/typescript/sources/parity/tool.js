import { runGroup } from "./groups.mjs";

export const description = "Runs a group of snippets.";
export const inputSchema = { type: "object" };

export function handler({ group, base, locale, calendar }) {
  if (group) return runGroup(group, base);
  return [new Date(0).toLocaleDateString(locale, { calendar }), "a".localeCompare("b", locale)];
}
