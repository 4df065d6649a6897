// What the person should know about a build that succeeded.

const SET_BY_HOST = ["TMPDIR", "TOOLCELL_WORKSPACE"];
const SECRET_LIKE = /KEY|TOKEN|SECRET|PASSWORD|PASSWD|CREDENTIAL|AUTH/i;

/**
 * The variables that the author's code reads by name.
 * @param {import("./bundle.mjs").Bundle} bundled
 */
export function environmentNames({ authored }) {
  const code = authored.map(({ text }) => text).join("\n");
  // How esbuild spells `process.env`, and `env` or a default import from node:process.
  const env = String.raw`\bprocess(?:_default|_exports|\d+)?\.env`;
  const read = new RegExp(String.raw`(?:${env}|(?<![.\w])env\d*)(?:\??\.(?=[A-Z_])|\[")(\w+)|${env}\.(\w+)\b(?!\()`, "g");
  const destructured = new RegExp(String.raw`\{([^{}]*)\}? = ${env}\b(?![.[])`, "g");
  const names = [
    ...[...code.matchAll(read)].map((match) => match[1] ?? match[2]),
    ...[...code.matchAll(destructured)].flatMap(([, fields]) => [...fields.matchAll(/(?:^|,)\s*(\w+)/g)].map((match) => match[1])),
  ];
  return [...new Set(names)].filter((name) => !SET_BY_HOST.includes(name)).sort();
}

/**
 * @param {import("./bundle.mjs").Bundle} bundled
 * @param {string[]} tools
 */
export function environmentNotes(bundled, tools) {
  const tool = tools.length === 1 ? tools[0] : "NAME";
  return environmentNames(bundled).map((name) =>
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
  return [`Its top-level code uses ${touched.module.join(" and ")}, so it runs again on every call. Calls are faster if only the handler does.`];
}
