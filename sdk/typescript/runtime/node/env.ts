// `process.env`. Reading it keeps a module out of the snapshot, with one exception: so many packages
// look for a logging switch as they load that they are told that there is none.

import { getEnvironment } from "wasi:cli/environment@0.2.12";
import { isObserving, touch } from "../freshness.ts";
import { traceOf } from "../stack.ts";

const SWITCHES = ["DEBUG", "NODE_DEBUG", "FORCE_COLOR", "NO_COLOR"];

/** A listing gets these two names. If only the first is then read, it was a search for switches. */
const SWITCH_BAIT = "DEBUG_TOOLCELL";
const OTHER_BAIT = "TOOLCELL_BAIT";

const variables: Record<string, string> = {};
let isLoaded = false;
let lastListing = { wasForSwitches: false };

function loaded(): Record<string, string> {
  touch("the environment");
  if (!isLoaded) Object.assign(variables, Object.fromEntries(getEnvironment()));
  isLoaded = true;
  return variables;
}

const isLoadingDependency = (): boolean => isObserving() && traceOf(new Error()).dependency !== undefined;

function holderOf(name: string | symbol): Record<string, string> {
  if (name === SWITCH_BAIT) lastListing.wasForSwitches = true;
  const isSwitch = name === SWITCH_BAIT || SWITCHES.includes(name as string);
  return isSwitch && isLoadingDependency() ? {} : loaded();
}

function names(): (string | symbol)[] {
  if (isLoaded || !isLoadingDependency()) return Reflect.ownKeys(loaded());
  const listing = { wasForSwitches: false };
  lastListing = listing;
  queueMicrotask(() => {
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
  get: (_, name) => Reflect.get(holderOf(name), name),
  set: (_, name, value) => Reflect.set(loaded(), name, String(value)),
  has: (_, name) => Reflect.has(holderOf(name), name),
  deleteProperty: (_, name) => Reflect.deleteProperty(holderOf(name), name),
  ownKeys: names,
  getOwnPropertyDescriptor: (_, name) => describe(name),
});
