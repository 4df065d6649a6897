import { AsyncLocalStorage } from "node:async_hooks";
import { runGroup } from "./groups.mjs";

export const description = "Runs a group of snippets.";
export const inputSchema = { type: "object" };

function readInOverlappingScopes() {
  const storage = new AsyncLocalStorage();
  const readLater = async (value) => {
    await value;
    return storage.getStore();
  };
  return Promise.all([storage.run("a", readLater, Promise.resolve()), storage.run("b", readLater, null)]);
}

export function handler({ group, base, locale, options, overlap }) {
  if (overlap) return readInOverlappingScopes();
  if (group) return runGroup(group, base);
  return [new Date(0).toLocaleDateString(locale, options), "a".localeCompare("b", locale)];
}
