// What a server seems to need, going by its code. These are hints for a person, and grant nothing.

import fs from "node:fs";
import path from "node:path";

const MAX_HOSTS = 6;
const MAX_VARIABLES = 20;
/** Hosts that code names without talking to them. */
const NAMED_ONLY =
  /(^|\.)(example(\.\w+)?|json-schema\.org|w3\.org|schema\.org|modelcontextprotocol\.io|npmjs\.com|mozilla\.org|apache\.org)$|^(www\.)?github\.com$|^docs?\./;
const COMMON_VARIABLES =
  /^(NODE_\w+|DEBUG\w*|\w+_DEPRECATION|PWD|HOME|USERPROFILE|APPDATA|LOCALAPPDATA|PATH|CI|TERM|XDG_\w+|npm_\w+)$/;

const ABSENT = [
  { job: "start programs", module: /^builtin:child_process$/, use: /\b(spawn|exec|execFile|fork)(Sync)?\b/ },
  {
    job: "open sockets",
    module: /^builtin:(net|tls|dgram)$/,
    use: /\b(net|tls|dgram)\w*(\.default)?\.(connect|createConnection|createSocket|Socket)\b/,
  },
  { job: "load native code", module: /^missing:.* is a native addon/, use: /./ },
];

/** @param {string} file */
const textOf = (file) => fs.readFileSync(file, "utf8");

/** @param {string} text */
function hostsIn(text) {
  /** @type {Map<string, number>} */
  const weights = new Map();
  for (const [, host] of text.matchAll(/["'`]https:\/\/((?:[a-z\d-]+\.)+[a-z]{2,})(?=[/"'`:?$])/g)) {
    if (!NAMED_ONLY.test(host)) weights.set(host, (weights.get(host) ?? (/\bapi/.test(host) ? 100 : 0)) + 1);
  }
  return [...weights]
    .sort((a, b) => b[1] - a[1])
    .map(([host]) => host)
    .slice(0, MAX_HOSTS);
}

/** @param {string} text */
function variablesIn(text) {
  const names = [...text.matchAll(/\bprocess\.env(?:\.|\[["'])([A-Z][A-Z\d_]+)\b/g)].map((match) => match[1]);
  return [...new Set(names)].filter((name) => !COMMON_VARIABLES.test(name)).slice(0, MAX_VARIABLES);
}

/**
 * Deeper packages nearly always have some such code, which the server never reaches.
 * @param {import("./layout.mjs").Layout} layout
 * @param {import("esbuild").Metafile} metafile
 */
function absenceNotes(layout, metafile) {
  const absolute = (/** @type {string} */ file) => path.resolve(layout.job.work, file);
  const nameOf = (/** @type {string} */ file) => layout.packageOf(absolute(file)).split("node_modules/").at(-1) ?? "";
  const inputs = Object.entries(metafile.inputs).filter(([file]) => fs.existsSync(absolute(file)));
  const own = inputs.filter(([file]) => layout.isOwn(absolute(file)));
  const direct = new Set(own.flatMap(([, { imports }]) => imports.map((edge) => nameOf(edge.path))));
  // As with puppeteer and puppeteer-core.
  const isClose = (/** @type {string} */ name) => [...direct].some((other) => name.includes(other));
  return ABSENT.flatMap(({ job, module, use }) => {
    const users = inputs.filter(
      ([file, { imports }]) => imports.some((edge) => module.test(edge.path)) && use.test(textOf(absolute(file))),
    );
    const names = users.map(([file]) => (layout.isOwn(absolute(file)) ? "its own code" : nameOf(file)));
    const close = [...new Set(names)].filter((name) => name === "its own code" || isClose(name));
    return close.length === 0
      ? []
      : [`Warning: it may ${job} (in ${close.join(", ")}). A tool that needs that will fail here.`];
  });
}

/**
 * @param {import("./layout.mjs").Layout} layout
 * @param {import("./bundle.mjs").Bundled} bundled
 */
export function hintsOn(layout, { inputs, metafile }) {
  const text = inputs
    .filter((file) => layout.isOwn(file) && !file.endsWith(".json"))
    .map(textOf)
    .join("\n");
  const hosts = hostsIn(text);
  const variables = variablesIn(text);
  const notes = [
    ...absenceNotes(layout, metafile),
    ...(hosts.length > 0 ? [`Its code names the hosts ${hosts.join(", ")}. --net HOST allows one.`] : []),
    ...(variables.length > 0
      ? [`It reads ${variables.join(", ")}. Give it a key with --secret, and others with --env.`]
      : []),
    "Each call starts it afresh. To let it keep files, allow --store; to let it remember, --keep-alive.",
  ];
  return { notes, hosts };
}
