// What a server seems to need, going by its code. The host puts it into words.

import fs from "node:fs";
import path from "node:path";

const URL = /["'`]https:\/\/((?:[a-z\d-]+\.)+[a-z]{2,})(?=[/"'`:?$])/g;
const VARIABLE = /\bprocess\.env(?:\.|\[["'])([A-Z][A-Z\d_]+)\b/g;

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
  const [hosts, variables] = [URL, VARIABLE].map((pattern) => [...text.matchAll(pattern)].map((match) => match[1]));
  return { notes: absenceNotes(layout, metafile), hosts, variables };
}
