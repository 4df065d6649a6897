// Builds the files that the binary embeds. With --check it writes nothing, and fails if one is out of date.

import fs from "node:fs";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

const HERE = path.dirname(fileURLToPath(import.meta.url));
const SERVE = path.join(HERE, "../host/serve");

/** @param {string} file */
const read = (file) => fs.readFileSync(path.join(HERE, file), "utf8");

/**
 * One script and its style sheet, with the licence of each library in it.
 * @param {string} entry
 * @returns {Promise<{js: string, css: string}>}
 */
async function bundle(entry) {
  const { outputFiles, metafile } = await build({
    absWorkingDir: HERE,
    entryPoints: [entry],
    outdir: "out",
    write: false,
    bundle: true,
    minify: true,
    metafile: true,
    format: "iife",
    target: ["chrome123", "firefox120", "safari17.5"],
  });
  const libraries = Object.keys(metafile.inputs).flatMap(
    (file) => /^node_modules\/(?:@[^/]+\/)?[^/]+/.exec(file) ?? [],
  );
  const licences = [...new Set(libraries)].sort().map((folder) => {
    return `/*! ${folder.replace("node_modules/", "")}\n${read(`${folder}/LICENSE`).trim()}\n*/\n`;
  });
  const output = (ending) => outputFiles.find((file) => file.path.endsWith(ending))?.text ?? "";
  return { js: output(".js") + licences.join(""), css: output(".css") };
}

/** @param {string} entry */
async function selfContained(entry) {
  const { js, css } = await bundle(entry);
  return [
    '<!doctype html><html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">',
    `<title>Result</title><style>${css}</style><body><script>${js.replaceAll("<!--", "\\x3c!--")}</script>\n`,
  ].join("");
}

const page = await bundle("src/page/main.tsx");
const files = {
  "console/built/index.html": read("src/page/index.html"),
  "console/built/page.js": page.js,
  "console/built/page.css": page.css,
  "console/built/frame.html": await selfContained("src/frame/main.ts"),
  "cards/result.html": await selfContained("src/card/main.tsx"),
};
for (const [name, text] of Object.entries(files)) {
  const file = path.join(SERVE, name);
  if (fs.existsSync(file) && fs.readFileSync(file, "utf8") === text) continue;
  if (process.argv.includes("--check")) {
    console.error(`host/serve/${name} is out of date; run \`npm run build --prefix console\``);
    process.exitCode = 1;
  } else fs.writeFileSync(file, text);
}
