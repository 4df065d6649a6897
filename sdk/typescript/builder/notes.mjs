// What the person should know about a build that succeeded.

const SET_BY_HOST = ["TMPDIR", "TOOLCELL_CONTEXT", "TOOLCELL_WORKSPACE", "TOOLCELL_WORKSPACE_ALIASES"];
const SECRET_LIKE = /KEY|TOKEN|SECRET|PASSWORD|PASSWD|CREDENTIAL|AUTH/i;

/**
 * The variables that the author's code names, and the keys that anything asked for as it loaded.
 * @param {import("./uses.mjs").Use[]} uses
 * @param {import("../runtime/survey.ts").Survey} found
 */
export function environmentNames(uses, { variables }) {
  const names = uses.flatMap(({ name }) => /^(?:globalThis\.)?process\.env\.(\w+)$/.exec(name)?.[1] ?? []);
  const keys = variables.filter((name) => SECRET_LIKE.test(name));
  return [...new Set([...names, ...keys])].filter((name) => !SET_BY_HOST.includes(name)).sort();
}

/**
 * @param {string[]} variables
 * @param {string[]} tools
 */
export function environmentNotes(variables, tools) {
  const tool = tools.length === 1 ? tools[0] : "NAME";
  return variables.map((name) =>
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
