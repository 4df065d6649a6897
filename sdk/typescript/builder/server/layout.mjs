// Where a server's files are on this machine, and where the server finds them in the sandbox.

import path from "node:path";
import { isWithin } from "../confine.mjs";

/** As in runtime/server/settings.ts. */
export const PACKAGES = "/.toolcell-package";

export class Layout {
  /**
   * @param {import("../job.mjs").Job} job
   * @param {import("../dependencies.mjs").Installed} installed
   */
  constructor(job, { folder: packages, local }) {
    this.job = job;
    /** Holds `node_modules`. */
    this.packages = packages;
    this.local = local;
    /** The folders that its files may come from. */
    this.roots = [job.project, packages];
    /** It is an author's folder, not a published package. */
    this.isAuthors = !isWithin(packages, job.source);
  }

  /**
   * Its path below `PACKAGES`.
   * @param {string} file
   */
  relative(file) {
    const home = [this.packages, this.job.source].find((folder) => isWithin(folder, file));
    return home ? path.relative(home, file) : path.join(".project", path.relative(this.job.project, file));
  }

  /** @param {string} file */
  inSandbox(file) {
    return path.join(PACKAGES, this.relative(file));
  }

  /**
   * The folder of the package that a file belongs to.
   * @param {string} file
   */
  packageOf(file) {
    return /^.*\/node_modules\/(@[^/]+\/)?[^/]+/.exec(file)?.[0] ?? this.job.source;
  }

  /** @param {string} file */
  isOwn(file) {
    return this.packageOf(file) === this.job.source;
  }
}
