// Runs a survey bundle, with globals close to the engine's.

import { pathToFileURL } from "node:url";
import { parentPort, workerData } from "node:worker_threads";

// The survey reports what matters; the engine reports these.
process.on("unhandledRejection", () => {});
Error.stackTraceLimit = Number.POSITIVE_INFINITY;
// Node loads its HTTP classes on first use, and needs its own globals then.
void Response;
for (const name of ["WebAssembly", "navigator", "MessageChannel"]) Reflect.deleteProperty(globalThis, name);
Object.assign(globalThis, {
  toolcellEnvironment: workerData.environment,
  fetch: () => Promise.reject(new Error("the network cannot be used while a tool is built")),
});

const { default: result } = await import(pathToFileURL(workerData.file).href);
parentPort?.postMessage(JSON.stringify(result));
