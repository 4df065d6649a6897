// Keeps a bundle to the folders that it may come from. esbuild would read any file that is imported.

import fs from "node:fs";
import path from "node:path";
import { shown } from "./job.mjs";

/** pnpm keeps a project's packages here. */
const HARMLESS_DOT_FOLDER = ".pnpm";

/**
 * @param {string} folder
 * @param {string} file
 */
export const isWithin = (folder, file) => file === folder || file.startsWith(path.join(folder, path.sep));

/**
 * Why a file may not go into a component, if it may not.
 * @param {string[]} roots Real paths.
 * @param {string} file
 */
export function objectionTo(roots, file) {
  const real = fs.realpathSync(file);
  const root = roots.filter((folder) => isWithin(folder, real)).sort((a, b) => b.length - a.length)[0];
  if (!root) return `${shown(real)} is outside the project and its packages, so it is not bundled`;
  const names = path.relative(root, real).split(path.sep);
  // A package's own dot files are published with it.
  const ownNames = names.includes("node_modules") ? names.slice(0, names.indexOf("node_modules") + 2) : names;
  if (ownNames.some((name) => name.startsWith(".") && name !== HARMLESS_DOT_FOLDER)) {
    return `${shown(real)} is hidden and may hold secrets, so it is not bundled`;
  }
  return undefined;
}

/**
 * It must come before every plugin that reads a file.
 * @param {string[]} roots
 * @returns {import("esbuild").Plugin}
 */
export function confinedTo(roots) {
  return {
    name: "confined",
    setup(build) {
      build.onLoad({ filter: /./, namespace: "file" }, ({ path: file }) => {
        const text = objectionTo(roots, file);
        return text ? { errors: [{ text }] } : undefined;
      });
    },
  };
}
