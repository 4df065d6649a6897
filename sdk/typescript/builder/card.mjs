// Makes a self-contained HTML document from each conciv tool's Solid component.

import fs from "node:fs";
import { isBuiltin } from "node:module";
import path from "node:path";
import { runEsbuild } from "./esbuild.mjs";
import { BuildError, SDK } from "./job.mjs";
import { isAuthors, modules } from "./modules.mjs";
import { splitConciv } from "./split.mjs";

const CARD = path.join(SDK, "card");
const POLICY =
  "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data:; font-src data:";

/** @type {import("esbuild").Plugin} */
const browserSide = {
  name: "browser-side",
  setup(build) {
    build.onResolve({ filter: /^[^./]/ }, ({ path: specifier }) => {
      if (/^@conciv\/extension(\/client|\/tool)?$/.test(specifier)) return { path: path.join(CARD, "conciv.ts") };
      const isServers =
        specifier === "toolcell" || (isBuiltin(specifier) && !/^(node:)?(path|events|buffer)$/.test(specifier));
      return isServers ? { path: path.join(CARD, "server-only.cjs"), sideEffects: false } : undefined;
    });
  },
};

/** @param {import("./bundle.mjs").Source} source */
function bundleCards({ job, installed }) {
  const root = `import { mount } from ${JSON.stringify(path.join(CARD, "mount.ts"))};
    import extensions from ${JSON.stringify(job.entry)};
    mount(extensions);`;
  return runEsbuild(job, root, {
    format: "iife",
    minify: true,
    conditions: ["solid"],
    define: { "process.env": "{}", "process.env.NODE_ENV": '"production"' },
    loader: Object.fromEntries(
      [".png", ".jpg", ".gif", ".svg", ".webp", ".woff2"].map((ending) => [ending, "dataurl"]),
    ),
    plugins: [browserSide, modules(installed), splitConciv("card")],
  });
}

/**
 * The packages of conciv's own page that a failed bundle lacked.
 * @param {unknown} error
 */
function pagePackagesIn(error) {
  if (!(error instanceof BuildError)) return [];
  return [...new Set(error.message.match(/(?<=the package )@conciv\/[\w-]+/g))];
}

/**
 * Sets `manifest.card` of each tool that has a component.
 * @param {import("./bundle.mjs").Source} source
 * @param {import("./describe.mjs").Described[]} tools
 * @returns {Promise<string[]>} The author's files that were read.
 */
export async function buildCards(source, tools) {
  const shown = tools.filter((tool) => tool.hasComponent);
  if (shown.length === 0) return [];
  const bundled = await bundleCards(source).catch((error) => {
    const packages = pagePackagesIn(error);
    if (packages.length === 0) throw error;
    source.installed.notes.push(`Its cards are left out, since they need conciv's page: ${packages.join(", ")}.`);
  });
  if (!bundled) return [];
  const { output, inputs } = bundled;
  const style = fs.readFileSync(path.join(CARD, "card.css"), "utf8") + output(".css");
  // esbuild escapes `</script`, but `<!--` also changes how HTML reads a script.
  const script = output(".js").replaceAll("<!--", "\\x3c!--");
  for (const tool of shown) {
    tool.manifest.card = [
      '<!doctype html><html><head><meta charset="utf-8">',
      `<meta http-equiv="Content-Security-Policy" content="${POLICY}">`,
      `<meta name="viewport" content="width=device-width"><style>${style}</style></head>`,
      `<body data-tool="${encodeURIComponent(tool.name)}"><main></main><script>${script}</script></body></html>`,
    ].join("");
  }
  return inputs.filter(isAuthors);
}
