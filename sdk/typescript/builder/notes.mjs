// What the person should know about a build that succeeded.

/**
 * The variables that the author's code names, and the keys that anything asked for as it loaded.
 * @param {import("./job.mjs").Job} job
 * @param {import("./uses.mjs").Use[]} uses
 * @param {import("../runtime/survey.ts").Survey} found
 */
export function environmentNames(job, uses, { variables }) {
  const names = uses.flatMap(({ name }) => /^(?:globalThis\.)?process\.env\.(\w+)$/.exec(name)?.[1] ?? []);
  return [...names, ...variables.filter((name) => new RegExp(job.possibleKeyPattern, "i").test(name))];
}

/**
 * @param {import("../runtime/survey.ts").Survey} found
 */
export function speedNotes({ touched }) {
  if (touched.module.length === 0) return [];
  return [
    `Its top-level code uses ${touched.module.join(" and ")}, so it runs again on every call. Calls are faster if only the handler does.`,
  ];
}
