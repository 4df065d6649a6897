// The job that `toolcell build` hands over, and how the builder answers.

import fs from "node:fs";
import path from "node:path";
import { fileURLToPath } from "node:url";

/**
 * @typedef {object} Job
 * @property {string} name The tool's name, if the source defines one tool.
 * @property {string} source The author's folder, which is only read.
 * @property {string} project The folder that the source may import from.
 * @property {string} entry
 * @property {string | null} handler The export that a tool.yml names.
 * @property {{description?: string, inputSchema?: object, manifest?: object} | null} declared From a tool.yml.
 * @property {boolean} [isServer] It is an MCP server, and no tool in one of the formats.
 * @property {Launch} launch How a server is started.
 * @property {string} keyPattern Matches the name of a variable that usually holds a key, whatever its case.
 * @property {string} possibleKeyPattern The same for one that may hold a key.
 * @property {string} placeholder What a tool has for a secret, with {} for the name.
 * @property {string} work A private folder, kept between builds of this source.
 * @property {string} out
 */

/** @typedef {{args: string[], secrets: string[], variables: Record<string, string>}} Launch */

export const SDK = fileURLToPath(new URL("..", import.meta.url));

const startedIn = process.cwd();

/** @param {string} file */
export const shown = (file) => path.relative(startedIn, file) || ".";

/** @param {string} line */
export const report = (line) => process.stderr.write(`${line}\n`);

/** A fault in the author's source, whose message is all that they need. */
export class BuildError extends Error {
  /**
   * @param {string} place An absolute path, perhaps followed by `:line:column`.
   * @param {string} message
   */
  static at(place, message) {
    return new BuildError(`${shown(place)}${/:\d+$/.test(place) ? "" : ":1:1"}: ${message}`);
  }

  /**
   * @param {Job} job
   * @param {{place?: string, message: string}} error What the author's code threw.
   */
  static thrown(job, { place, message }) {
    return BuildError.at(place ? path.resolve(job.source, place) : job.entry, message);
  }
}

/**
 * Does `work` on the job file that the command line names, and reports its failure.
 * @param {(job: any) => Promise<void> | void} work
 */
export async function runJob(work) {
  try {
    const job = JSON.parse(fs.readFileSync(process.argv[2], "utf8"));
    for (const folder of [job.work, job.out]) fs.mkdirSync(folder, { recursive: true });
    // esbuild reports real paths, and these are compared with its.
    for (const key of ["source", "project", "entry", "work"]) job[key] &&= fs.realpathSync(job[key]);
    await work(job);
  } catch (error) {
    report(
      error instanceof BuildError ? error.message : `The TypeScript builder failed: ${Object(error).stack ?? error}`,
    );
    process.exitCode = 1;
  }
}
