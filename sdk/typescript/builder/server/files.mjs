// Chooses the files of a server's packages that go into its component, beside the code.

import { isUtf8 } from "node:buffer";
import fs from "node:fs";
import path from "node:path";

const MAX_OWN_BYTES = 32 << 20;
const MAX_DEPENDENCY_BYTES = 4 << 20;
const CODE = /\.[cm]?js$/;
const NEVER_READ = /\.(map|[cm]?ts|tsx|tsbuildinfo|node|wasm)$/;
const FOR_PEOPLE = /^(readme|changelog|history|licen[cs]e)/i;

/**
 * Leaves out links and other packages, and the hidden files of a folder that was never published.
 * @param {string} folder
 * @returns {string[]}
 */
function filesBelow(folder) {
  return fs.readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
    const file = path.join(folder, entry.name);
    const isPrivate = entry.name.startsWith(".") && !folder.includes("/node_modules/");
    if (isPrivate || entry.name === "node_modules") return [];
    if (entry.isDirectory()) return filesBelow(file);
    return entry.isFile() ? [file] : [];
  });
}

/** @param {string} folder */
export const codeFilesOf = (folder) =>
  filesBelow(folder).filter(
    (file) => CODE.test(file) && !/[./](test|spec|__tests__)s?[./]/.test(path.relative(folder, file)),
  );

/** @param {string} file */
export const readJson = (file) => JSON.parse(fs.readFileSync(file, "utf8").replace(/^\ufeff/, ""));

/** @param {string} file */
function contentOf(file) {
  const bytes = fs.readFileSync(file);
  return isUtf8(bytes) ? bytes.toString() : { base64: bytes.toString("base64") };
}

/**
 * @param {import("./layout.mjs").Layout} layout
 * @param {string[]} bundled The files that are in the bundle.
 * @param {(file: string) => boolean} locatesItself
 */
export function dataFiles(layout, bundled, locatesItself) {
  /** @type {Record<string, import("../../runtime/server/settings.ts").Embedded>} */
  const files = { [layout.relative(layout.job.entry)]: null };
  /** @type {string[]} */
  const read = [];
  const readers = new Set(bundled.filter(locatesItself).map((file) => layout.packageOf(file)));
  const inBundle = new Set(bundled);
  // `require.resolve` finds a package even if none of it is loaded.
  const installed = path.join(layout.packages, "node_modules");
  const declared = Object.keys(readJson(path.join(layout.job.source, "package.json")).dependencies ?? {});
  const named = declared.map((name) => path.join(installed, path.join("/", name)));
  for (const folder of new Set([...bundled.map((file) => layout.packageOf(file)), ...named])) {
    const isOwn = folder === layout.job.source;
    const manifest = path.join(folder, "package.json");
    const all = readers.has(folder) ? filesBelow(folder) : [manifest].filter(fs.existsSync);
    const wanted = all.filter((file) => !NEVER_READ.test(file) && (isOwn || !FOR_PEOPLE.test(path.basename(file))));
    const sized = wanted.map((file) => ({ file, size: fs.statSync(file).size })).sort((a, b) => a.size - b.size);
    let room = isOwn ? MAX_OWN_BYTES : MAX_DEPENDENCY_BYTES;
    for (const { file, size } of sized) {
      const isCarried = size <= room && !(CODE.test(file) && (!isOwn || inBundle.has(file)));
      files[layout.relative(file)] = isCarried ? contentOf(file) : null;
      if (!isCarried) continue;
      room -= size;
      read.push(file);
    }
  }
  return { files, read };
}
