// Adjusts the engine that componentize-js ships. Both byte sequences belong to its pinned version,
// so a new version fails here until they have been found again.

import fs from "node:fs";
import path from "node:path";
import { SDK } from "./job.mjs";

const ENGINE = path.join(SDK, "node_modules/@bytecodealliance/componentize-js/lib/starlingmonkey_embedding.wasm");

/** Where `JS_NewContext`, inlined, stores the heap's limit: an `i32.const` of 32 MiB, and then of 4 GiB - 1. */
const SMALL_HEAP = Buffer.from("4190126a4180808010360200", "hex");
const WHOLE_HEAP = Buffer.from("4190126a41ffffff7f360200", "hex");

/** Where `rejection_tracker` loads its set: an `i32.const` of the address below, and an `i32.load`. */
const LOAD_OF_REJECTIONS = Buffer.from("41fcf991012802002204", "hex");

/** The address of the engine's pointer to its set of unhandled rejections. See runtime/rejections.ts. */
export const REJECTIONS_ADDRESS = 2391292;

/**
 * Writes an engine whose heap is bounded only by the tool's `memory_mib`.
 * @param {string} file
 */
export function writeEngine(file) {
  const engine = fs.readFileSync(ENGINE);
  const at = engine.indexOf(SMALL_HEAP);
  if (at < 0 || !engine.includes(LOAD_OF_REJECTIONS)) throw new Error("the engine is not the pinned version");
  engine.set(WHOLE_HEAP, at);
  fs.writeFileSync(file, engine);
}
