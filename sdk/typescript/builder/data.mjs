// Makes the modules named `data:…`, which runtime/data.d.ts describes.

import fs from "node:fs";
import path from "node:path";
import { collationTable, tailoredLocales } from "./collation.mjs";
import { dateLocales, digitsBySystem } from "./date-locales.mjs";
import { SDK } from "./job.mjs";
import { RUNTIME } from "./modules.mjs";
import { normalizationTables } from "./normalization.mjs";
import { timeZones } from "./time-zones.mjs";
import { caseRanges } from "./unicode.mjs";

/**
 * @param {string} library The end of a FormatJS package's name.
 * @param {string[]} names
 */
function localeDataLoader(library, names) {
  const folder = path.join(SDK, "node_modules/@formatjs", `intl-${library}`, "locale-data");
  const fileOf = (/** @type {string} */ name) => path.join(folder, `${name}.js`);
  // Plural rules are kept by language alone.
  const files = names.map((name) => [name, name.split("-")[0]].map(fileOf).find(fs.existsSync));
  const calls = [...new Set(files)].filter(Boolean).map((file) => `require(${JSON.stringify(file)});`);
  return `export default function load() {\n${calls.join("\n")}\n}`;
}

/**
 * @param {string} name
 * @param {Record<string, string>} locales
 */
function contentsOf(name, locales) {
  const exported = (/** @type {unknown} */ value) => `export default ${JSON.stringify(value)};`;
  switch (name) {
    case "locales":
      return exported(locales);
    case "tailored-locales":
      return exported(tailoredLocales(Object.keys(locales)));
    case "collation":
      return exported(collationTable());
    case "date-locales":
      return exported(dateLocales(Object.values(locales)));
    case "digits":
      return exported(digitsBySystem());
    case "time-zones":
      return exported(JSON.stringify(timeZones()));
    case "case-ranges":
      return exported(caseRanges());
    case "normalization":
      return exported(JSON.stringify(normalizationTables()));
    default:
      return localeDataLoader(path.basename(name), Object.values(locales));
  }
}

/**
 * @param {Record<string, string>} locales
 * @returns {import("esbuild").Plugin}
 */
export function dataModules(locales) {
  return {
    name: "data",
    setup(build) {
      build.onResolve({ filter: /^data:[a-z/-]+$/ }, ({ path: name, importer }) =>
        importer.startsWith(RUNTIME) ? { path: name.slice("data:".length), namespace: "data" } : undefined,
      );
      build.onLoad({ filter: /./, namespace: "data" }, ({ path: name }) => ({
        contents: contentsOf(name, locales),
        resolveDir: SDK,
      }));
    },
  };
}
