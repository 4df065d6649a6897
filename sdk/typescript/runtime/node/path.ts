// node:path. `resolve` starts from `process.cwd()`, the workspace's path on the host.

import path from "path-browserify";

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
} = path;
export default path;
