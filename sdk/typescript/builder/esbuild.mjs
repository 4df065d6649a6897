// Runs esbuild with the settings that every bundle shares, and words its errors for authors.

import fs from "node:fs";
import path from "node:path";
import * as esbuild from "esbuild";
import { NODE_MODULES } from "./builtins.mjs";
import { confinedTo } from "./confine.mjs";
import { BuildError, SDK } from "./job.mjs";
import { explainAbsent, explainMissing, isAuthors } from "./modules.mjs";

/** @param {import("esbuild").Message} message */
function reword({ text }) {
  const missing = /^Could not resolve "(.*)"$/.exec(text);
  if (missing) return explainMissing(missing[1]);
  const absent = /^No matching export in ".*\/(?:runtime|card)\/(?<file>.*)\.ts" for import "(?<name>.*)"/.exec(text);
  if (!absent?.groups) return text;
  const { file, name } = absent.groups;
  const [module] = [...NODE_MODULES].find(([, provider]) => `node/${provider}` === `${file}.ts`) ?? [];
  return explainAbsent(name, module ? `node:${module}` : path.basename(file));
}

/**
 * @param {import("./job.mjs").Job} job
 * @param {import("esbuild").Message[]} messages
 */
function toError(job, messages) {
  const lines = messages.map((message) => {
    const { location } = message;
    const file = location && path.resolve(job.work, location.file);
    const place = file && location.file !== "<stdin>" ? `${file}:${location.line}:${location.column + 1}` : job.entry;
    return BuildError.at(place, reword(message)).message;
  });
  return new BuildError([...new Set(lines)].slice(0, 20).join("\n"));
}

/**
 * @param {import("./job.mjs").Job} job
 * @param {string} contents The module at the bundle's root.
 * @param {import("esbuild").BuildOptions} options
 * @param {string[]} roots The folders that its files may come from.
 */
export async function runEsbuild(job, contents, options, roots = [job.project, job.work, SDK]) {
  const result = await esbuild
    .build({
      stdin: { contents, resolveDir: SDK },
      absWorkingDir: job.work,
      outfile: path.join(job.work, "bundle.js"),
      platform: "browser",
      target: "es2022",
      logLevel: "silent",
      logOverride: { "unsupported-dynamic-import": "warning", "unsupported-require-call": "warning" },
      ...options,
      loader: { ".txt": "text", ".md": "text", ".html": "text", ".csv": "text", ".sql": "text", ...options.loader },
      plugins: [confinedTo(roots), ...(options.plugins ?? [])],
      bundle: true,
      write: false,
      metafile: true,
    })
    .catch((error) => {
      throw error.errors ? toError(job, error.errors) : error;
    });

  const faults = result.warnings.flatMap((warning) => {
    if (!warning.location || !isAuthors(path.resolve(job.work, warning.location.file))) return [];
    const isComputed = warning.id === "unsupported-dynamic-import" || warning.id === "unsupported-require-call";
    const text =
      "importing a computed name is not supported, since no code is loaded during a call; name the module in a string";
    return isComputed ? [{ ...warning, text }] : [];
  });
  if (faults.length > 0) throw toError(job, faults);

  const output = (/** @type {string} */ ending) =>
    result.outputFiles.find((file) => file.path.endsWith(ending))?.text ?? "";
  // Some of esbuild's inputs are made up, such as <stdin>.
  const inputs = Object.keys(result.metafile.inputs)
    .map((file) => path.resolve(job.work, file))
    .filter((file) => fs.existsSync(file));
  return { output, inputs, metafile: result.metafile };
}
