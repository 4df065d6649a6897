// Runs a bundle in the engine, inside WebAssembly and with limits. No source's code runs in Node.

import { spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import wizer from "@bytecodealliance/wizer";
import { writeEngine } from "./engine.mjs";
import { BuildError, SDK } from "./job.mjs";

/** The first run also compiles the engine, which takes about ten of these. */
const PROCESSOR_SECONDS = 60;
const WALL_SECONDS = 300;
const SURVEY_MEMORY_MIB = 1024;
/** Writing a snapshot takes Wizer many times the memory that the snapshot holds. */
const SNAPSHOT_MEMORY_MIB = 8192;
const MAX_OUTPUT_BYTES = 32 << 20;

/** Wizer keeps compiled code below this. Otherwise it takes the account's home, and fails without one. */
export const WIZER_ENVIRONMENT = { HOME: path.join(SDK, "node_modules/.home") };

/**
 * @typedef {Record<string, string>} Scripts The text of each file. The engine starts at the first.
 * @typedef {{folder: string, entry: string, engine: string, launcher: string}} Stage
 */

/**
 * Gives the scripts a folder of their own, which is all that the engine can reach.
 * @param {import("./job.mjs").Job} job
 * @param {Scripts} scripts
 * @param {number} memoryMib
 * @returns {Stage}
 */
export function prepareStage(job, scripts, memoryMib = SNAPSHOT_MEMORY_MIB) {
  const folder = path.join(job.work, "stage");
  fs.rmSync(folder, { recursive: true, force: true });
  fs.mkdirSync(folder);
  for (const [name, code] of Object.entries(scripts)) fs.writeFileSync(path.join(folder, name), code);

  const engine = path.join(job.work, "engine.wasm");
  writeEngine(engine);
  const launcher = path.join(job.work, "wizer.sh");
  const lines = [
    "#!/bin/sh",
    `ulimit -t ${PROCESSOR_SECONDS}`,
    `ulimit -d ${memoryMib * 1024}`,
    `exec '${String(wizer).replaceAll("'", "'\\''")}' "$@" >&2`,
  ];
  fs.writeFileSync(launcher, `${lines.join("\n")}\n`, { mode: 0o700 });
  return { folder, entry: Object.keys(scripts)[0], engine, launcher };
}

/**
 * The limit that ended a run, if one did.
 * @param {import("./job.mjs").Job} job
 * @param {string} output What the run said, with the signal that ended it.
 */
export function limitMet(job, output) {
  const remedy = "move the work out of the top level";
  if (/\bSIG(XCPU|KILL|TERM)\b/.test(output)) {
    return BuildError.at(job.entry, `its top-level code never finishes, or floods the console; ${remedy}`);
  }
  if (/out of memory|memory allocation of/.test(output)) {
    return BuildError.at(job.entry, `its top-level code needs too much memory; ${remedy}`);
  }
  return undefined;
}

/**
 * Runs scripts that end in `answer` of runtime/survey-world.ts, and returns that answer.
 * @param {import("./job.mjs").Job} job
 * @param {Scripts} scripts
 */
export function evaluate(job, scripts) {
  const { folder, entry, engine, launcher } = prepareStage(job, scripts, SURVEY_MEMORY_MIB);
  const flags = ["--allow-wasi", "--init-func", "componentize.wizer", "--wasm-bulk-memory=true", "--inherit-env=true"];
  const run = spawnSync(launcher, [...flags, `--mapdir=/::${folder}`, "-o=/dev/null", engine], {
    env: { ...WIZER_ENVIRONMENT, DEBUG: "", SOURCE_NAME: entry, FEATURE_CLOCKS: "1", EXPORT_CNT: "0", IMPORT_CNT: "0" },
    input: `--strip-path-prefix / ${entry}`,
    encoding: "utf8",
    maxBuffer: MAX_OUTPUT_BYTES,
    timeout: WALL_SECONDS * 1000,
  });
  fs.rmSync(engine);
  const answer = /^toolcell-answer (.*)$/m.exec(run.stderr ?? "");
  if (answer) return JSON.parse(answer[1]);
  const said = (run.stderr ?? String(run.error)).split("\nError: the `componentize.wizer`")[0].trim().slice(0, 2000);
  throw (
    limitMet(job, `${run.signal} ${said}`) ??
    BuildError.at(job.entry, `the JavaScript engine could not load it:\n${said}`)
  );
}
