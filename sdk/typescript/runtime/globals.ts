// Adds the globals that ordinary code expects and the engine lacks.

import process from "./node/process.ts";
import { trackProxies } from "./proxies.ts";
import { repairDates } from "./text/dates.ts";
import { repairFinalSigma } from "./text/sigma.ts";
import { repairClasses } from "./web/classes.ts";
import { repairErrors } from "./web/errors.ts";
import { followRedirects } from "./web/fetch.ts";
import { repairWebApis } from "./web/repairs.ts";
import { timers } from "./web/timers.ts";

/** Packages would take these for signs of a browser. */
const WORKER_GLOBALS = ["addEventListener", "dispatchEvent", "location", "removeEventListener", "WorkerLocation"];

const NAVIGATOR = {
  userAgent: "Node.js/20",
  platform: "wasi",
  hardwareConcurrency: 1,
  language: "en-US",
  languages: ["en-US"],
};

export function installGlobals(): void {
  Object.assign(globalThis, timers, {
    process,
    global: globalThis,
    fetch: followRedirects(fetch),
    // zod would compile a parser for each object schema on each call, and use it once.
    __zod_globalConfig: { jitless: true },
  });
  Object(globalThis).navigator ??= NAVIGATOR;
  for (const name of WORKER_GLOBALS) Reflect.deleteProperty(globalThis, name);
  repairWebApis();
  repairClasses();
  repairErrors();
  repairFinalSigma();
  repairDates();
  trackProxies();
}
