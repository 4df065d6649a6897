// A harness plugin cannot ask for access, so what its code uses is asked for on its behalf.

/** @typedef {import("./uses.mjs").Use} Use */

const WRITES = /\.(writeText|editText)$/;
const HOME = /^(@deepseek-ai\/dsh-home-paths\.|node:os\.homedir$)/;

/**
 * @param {Record<string, unknown> | undefined} found What the plugin asked for as it started.
 * @param {Use[]} uses
 */
export function pluginNeeds(found, uses) {
  const needs = { ...found };
  if (needs.read && uses.some(({ name }) => WRITES.test(name))) needs.write = ["."];
  if (uses.some(({ name }) => HOME.test(name))) needs.store = true;
  return Object.keys(needs).length > 0 ? needs : undefined;
}
