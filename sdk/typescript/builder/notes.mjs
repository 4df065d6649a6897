// What the person should know about a build that succeeded.

const SET_BY_HOST = ["TMPDIR", "TOOLCELL_WORKSPACE"];
const SECRET_LIKE = /KEY|TOKEN|SECRET|PASSWORD|PASSWD|CREDENTIAL|AUTH/i;

/**
 * The variables that the author's code reads by name.
 * @param {import("./uses.mjs").Use[]} uses
 */
export function environmentNames(uses) {
  const names = uses.flatMap(({ name }) => /^(?:globalThis\.)?process\.env\.(\w+)$/.exec(name)?.[1] ?? []);
  return [...new Set(names)].filter((name) => !SET_BY_HOST.includes(name)).sort();
}

/**
 * @param {import("./uses.mjs").Use[]} uses
 * @param {string[]} tools
 */
export function environmentNotes(uses, tools) {
  const tool = tools.length === 1 ? tools[0] : "NAME";
  return environmentNames(uses).map((name) =>
    SECRET_LIKE.test(name)
      ? `It reads process.env.${name}. Supply it with \`toolcell secret set ${name} --host HOST\` and \`toolcell allow ${tool} --secret ${name}\`.`
      : `It reads process.env.${name}. Supply it with \`toolcell allow ${tool} --env ${name}=VALUE\`.`,
  );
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
