// node:path, which is Node's own code. `resolve` starts from `process.cwd()`, the workspace's path on the host.

import path from "@frida/path";

function requireStrings(parts: unknown[]): string[] {
  for (const part of parts) {
    if (typeof part === "string") continue;
    throw Object.assign(new TypeError(`a path must be a string, not ${typeof part}`), { code: "ERR_INVALID_ARG_TYPE" });
  }
  return parts as string[];
}

// The library would pass over a part that is no string, and predates the dot that Node adds to an extension.
for (const flavour of [path.posix, path.win32]) {
  const { format, join, resolve } = flavour;
  flavour.join = (...parts) => join(...requireStrings(parts));
  flavour.resolve = (...parts) => resolve(...requireStrings(parts));
  flavour.format = (parts) => format(parts.ext?.match(/^[^.]/) ? { ...parts, ext: `.${parts.ext}` } : parts);
}

export const {
  basename,
  delimiter,
  dirname,
  extname,
  format,
  isAbsolute,
  join,
  normalize,
  parse,
  posix,
  relative,
  resolve,
  sep,
  toNamespacedPath,
  win32,
} = path;
export default path;
