// What runtime/intl/date-format.ts knows of each locale, taken from Node.

import { dateLayouts } from "./date-patterns.mjs";
import { zoneNames } from "./time-zones.mjs";

/**
 * @param {string} locale
 * @returns {import("../runtime/intl/date-format.ts").DateLocale}
 */
function learn(locale) {
  const resolved = (/** @type {boolean | undefined} */ hour12) =>
    new Intl.DateTimeFormat(locale, { hour: "numeric", hour12 }).resolvedOptions();
  const { calendar, numberingSystem, hourCycle } = resolved(undefined);
  return {
    layouts: dateLayouts(locale),
    zoneNames: zoneNames(locale),
    calendar,
    numberingSystem,
    cycles: {
      usual: String(hourCycle),
      twelve: String(resolved(true).hourCycle),
      twentyFour: String(resolved(false).hourCycle),
    },
  };
}

/** A build may bundle more than once, and a locale takes about a second. @type {Map<string, string>} */
const learned = new Map();

/**
 * The JSON of each locale.
 * @param {string[]} dataNames
 */
export function dateLocales(dataNames) {
  for (const name of dataNames) if (!learned.has(name)) learned.set(name, JSON.stringify(learn(name)));
  return Object.fromEntries(dataNames.map((name) => [name, learned.get(name)]));
}

/** The digits from 0 to 9 of each numbering system. */
export function digitsBySystem() {
  const digitsOf = (/** @type {string} */ numberingSystem) => {
    const { format } = new Intl.NumberFormat("en", { numberingSystem });
    return Array.from({ length: 10 }, (_, digit) => format(digit)).join("");
  };
  return Object.fromEntries(Intl.supportedValuesOf("numberingSystem").map((system) => [system, digitsOf(system)]));
}
