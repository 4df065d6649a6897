// Runs at build time: finds which of a server's modules load in the same way for every call.

import { observe, touchedModules } from "../freshness.ts";
import { type Loaded, watchLoading } from "../loading.ts";
import { policy } from "../node/env.ts";
import { prepareEngine } from "../prepare.ts";
import { runUntilIdle } from "../survey-world.ts";
import { Folders } from "./folders.ts";
import { Life, namesAKey, prepareProcess } from "./life.ts";
import type { Server } from "./settings.ts";

export interface Survey {
  modules: Loaded[];
  /** Code that some module had left to run later asked for something that differs between calls. */
  hasLateTouch: boolean;
}

export async function survey(server: Server): Promise<Survey> {
  await prepareEngine(server.parts);
  prepareProcess(server);
  for (const load of Object.values(server.builtins)) load();
  new Folders(server.files);
  // So that it gets as far as it can.
  policy.valueOfUnset = (name) => (namesAKey(server.settings, name) ? "unset" : undefined);
  const life = new Life(server);
  const loaded = watchLoading(life.copy.loaders);
  // Much is missing here, so a failure only means that less goes into the snapshot.
  await observe(
    () => runUntilIdle(life.copy.start()),
    () => {},
    { ignoresConsole: true },
  );
  return { modules: loaded(), hasLateTouch: touchedModules.has("") };
}
