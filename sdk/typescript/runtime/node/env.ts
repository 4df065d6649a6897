// `process.env`. Reading it keeps a module out of the snapshot. But so many packages look for a switch
// as they load that some variables are assumed to be unset then.

import { getEnvironment } from "wasi:cli/environment@0.2.12";
import { afterThisModule, isObserving, touch } from "../freshness.ts";
import { traceOf } from "../stack.ts";

const SWITCHES = ["DEBUG", "NODE_DEBUG", "FORCE_COLOR", "NO_COLOR"];

/** A listing gets these two names. If only the first is then read, it was a search for switches. */
const SWITCH_BAIT = "DEBUG_TOOLCELL";
const OTHER_BAIT = "TOOLCELL_BAIT";

const variables: Record<string, string> = {};
const assumedUnset = new Set<string>();
let isLoaded = false;
let lastListing = { wasForSwitches: false };

/** A server replaces these. It can start again where an assumption is wrong, so it assumes more. */
export const policy = {
  mayAssumeUnset: (name: string): boolean =>
    (name === SWITCH_BAIT || SWITCHES.includes(name)) && traceOf(new Error()).dependency !== undefined,
  /** What a variable that is not set reads as. */
  valueOfUnset: (_name: string): string | undefined => undefined,
};

function loaded(): Record<string, string> {
  touch("the environment");
  if (!isLoaded) Object.assign(variables, Object.fromEntries(getEnvironment()));
  isLoaded = true;
  return variables;
}

/** Whether every variable that was assumed to be unset really is. */
export function assumptionsHold(): boolean {
  const isAssumed = (name: string) =>
    assumedUnset.has(name) || (assumedUnset.has(SWITCH_BAIT) && /^DEBUG_/i.test(name));
  return !Object.keys(loaded()).some(isAssumed);
}

/** Forgets what code has set. */
export function resetEnvironment(): void {
  for (const name of Object.keys(variables)) delete variables[name];
  isLoaded = false;
}

function holderOf(name: string | symbol): Record<string, string> {
  if (typeof name === "symbol") return {};
  if (name === SWITCH_BAIT) lastListing.wasForSwitches = true;
  if (!isObserving() || name in variables || !policy.mayAssumeUnset(name)) return loaded();
  assumedUnset.add(name);
  return {};
}

function read(name: string | symbol): unknown {
  return Reflect.get(holderOf(name), name) ?? (typeof name === "string" ? policy.valueOfUnset(name) : undefined);
}

function names(): (string | symbol)[] {
  const isEmpty = Object.keys(variables).length === 0;
  if (!isObserving() || !isEmpty || !policy.mayAssumeUnset(SWITCH_BAIT)) return Reflect.ownKeys(loaded());
  const listing = { wasForSwitches: false };
  lastListing = listing;
  afterThisModule(() => {
    if (!listing.wasForSwitches) touch("the environment");
  });
  return [SWITCH_BAIT, OTHER_BAIT];
}

function describe(name: string | symbol): PropertyDescriptor | undefined {
  const isBait = isObserving() && (name === SWITCH_BAIT || name === OTHER_BAIT);
  return isBait ? { enumerable: true, configurable: true } : Reflect.getOwnPropertyDescriptor(holderOf(name), name);
}

// A proxy, so that a module in the snapshot can hold on to it and still see each call's values.
export const env: Record<string, string | undefined> = new Proxy(variables, {
  get: (_, name) => read(name),
  set: (_, name, value) => Reflect.set(loaded(), name, String(value)),
  has: (_, name) => read(name) !== undefined,
  deleteProperty: (_, name) => Reflect.deleteProperty(holderOf(name), name),
  ownKeys: names,
  getOwnPropertyDescriptor: (_, name) => describe(name),
});
