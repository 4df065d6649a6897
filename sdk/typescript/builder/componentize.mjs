// Turns a bundle into a component: the engine, with a snapshot of the bundle's start-up.

import fs from "node:fs";
import path from "node:path";
import { BuildError, SDK } from "./job.mjs";
import { limitMet, prepareStage, WIZER_ENVIRONMENT } from "./wizer.mjs";

const WASI_WIT = path.join(SDK, "node_modules/@bytecodealliance/jco/lib/wit/builtin/0.2.12");

/** The start-up asked for something that only a call can give. */
export class StaleSnapshot extends Error {}

/**
 * @param {string} folder
 * @param {string[]} imports
 * @param {string[]} exports
 */
function writeWorld(folder, imports, exports) {
  fs.cpSync(WASI_WIT, path.join(folder, "deps"), { recursive: true });
  fs.cpSync(path.join(SDK, "../../wit/tool.wit"), path.join(folder, "deps/toolcell/tool.wit"));
  const items = [
    ...imports.map((name) => `import ${name};`),
    ...exports.map((name) => `export toolcell:tool/${name}@0.1.0;`),
  ];
  fs.writeFileSync(path.join(folder, "world.wit"), `package toolcell:built;\nworld built {\n${items.join("\n")}\n}\n`);
}

/**
 * @param {import("./job.mjs").Job} job
 * @param {import("./wizer.mjs").Scripts} scripts
 * @param {string[]} imports
 * @param {string[]} exports
 */
export async function componentize(job, scripts, imports, exports) {
  const { folder, entry, engine, launcher } = prepareStage(job, scripts);
  // Apart from the stage, which the start-up could write to before this is read again.
  const witPath = path.join(job.work, "wit");
  fs.rmSync(witPath, { recursive: true, force: true });
  writeWorld(witPath, imports, exports);

  // The part of componentize-js that reads WIT is itself a component, which sees only preopens.
  const filesystem = await import("@bytecodealliance/preview2-shim/filesystem");
  Object(filesystem)._setPreopens({ [witPath]: witPath });
  const toolchain = await import("@bytecodealliance/componentize-js");
  const before = process.cwd();
  process.chdir(folder);
  try {
    const sourcePath = path.resolve(entry);
    const { component } = await toolchain.componentize({
      engine,
      sourcePath,
      witPath,
      worldName: "built",
      disableFeatures: ["fetch-event"],
      wizerBin: launcher,
      env: WIZER_ENVIRONMENT,
    });
    return Buffer.from(component);
  } catch (error) {
    const { message } = /** @type {Error} */ (error);
    const thrown = /toolcell-error (\{.*\})/.exec(message);
    if (thrown) throw BuildError.thrown(job, JSON.parse(thrown[1]));
    if (/toolcell-stale|during Wizer initialization/.test(message)) throw new StaleSnapshot(message);
    throw limitMet(job, message) ?? BuildError.at(job.entry, `the JavaScript engine could not load it:\n${message}`);
  } finally {
    process.chdir(before);
    fs.rmSync(engine);
  }
}

/**
 * Makes `component` answer as the source's tool number `index`. See `selector` in runtime/component.ts.
 * @param {Buffer} component
 * @param {number} index
 */
export function select(component, index) {
  const marker = Buffer.from(Array.from({ length: 32 }, (_, at) => ((at * 89 + 47) % 127) + 129));
  let at = component.indexOf(marker);
  if (at < 0) throw new Error("the snapshot holds no tool selector");
  // The collector may have left dead copies, which cannot be told from the live one. No byte is
  // zero, because a snapshot leaves out runs of zeros.
  for (; at >= 0; at = component.indexOf(marker, at + 1)) {
    component.set([Math.floor(index / 255) + 1, (index % 255) + 1], at + marker.length);
  }
  return component;
}
