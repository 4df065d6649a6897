// Readies the engine for a source's code, in the same way for a survey and for a component.

import { facts } from "./facts.ts";
import { installGlobals } from "./globals.ts";
import { watchRejections } from "./rejections.ts";
import { installStacks } from "./stack.ts";
import { refuseAbsentLocales } from "./text/absent.ts";
import { installUnicodeProperties } from "./web/regexp.ts";

/** Each installs a part of the runtime that only some tools need. */
export type Parts = (() => Promise<unknown>)[];

export async function prepareEngine(parts: Parts): Promise<void> {
  installGlobals();
  installStacks();
  if (facts.rejectionsAddress) watchRejections(facts.rejectionsAddress);
  refuseAbsentLocales();
  if (facts.properties) installUnicodeProperties(facts.properties);
  for (const install of parts) await install();
}
