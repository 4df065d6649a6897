// The time zones, for runtime/intl/time-zones.ts: their offsets from moment-timezone, and their names from Node.

import { createRequire } from "node:module";

/** @typedef {import("../runtime/intl/time-zones.ts").ZoneNames} ZoneNames */

const NAME_STYLES = /** @type {const} */ (["short", "long", "shortGeneric", "longGeneric"]);

const YEAR = new Date().getUTCFullYear();
const JANUARY = Date.UTC(YEAR, 0, 15);
const JULY = Date.UTC(YEAR, 6, 15);

/** A zone for each form that an offset takes, in January. */
const OFFSET_SAMPLES = {
  zero: "UTC",
  "+hours": "Etc/GMT-5",
  "-hours": "Etc/GMT+3",
  "+minutes": "Asia/Kolkata",
  "-minutes": "America/St_Johns",
};

/** @param {string} timeZone */
function canonicalName(timeZone) {
  try {
    return new Intl.DateTimeFormat("en", { timeZone }).resolvedOptions().timeZone;
  } catch {
    // It is newer than this Node.
    return undefined;
  }
}

/** @returns {import("../runtime/intl/time-zones.ts").Zones} */
export function timeZones() {
  /** @type {{zones: string[], links: string[]}} */
  const { zones, links } = createRequire(import.meta.url)("moment-timezone/data/packed/latest.json");
  const indexes = new Map(zones.map((packed, index) => [packed.split("|")[0], index]));
  for (const [target, alias] of links.map((link) => link.split("|"))) indexes.set(alias, Number(indexes.get(target)));
  /** @type {Record<string, {name: string, index: number}>} */
  const byName = {};
  for (const [alias, index] of indexes) {
    const name = canonicalName(alias);
    if (name) byName[alias.toLowerCase()] = { name, index };
  }
  return { packed: zones, byName };
}

/**
 * A zone's name in January and in July.
 * @param {string} locale
 * @param {string} timeZone
 * @param {Intl.DateTimeFormatOptions["timeZoneName"]} timeZoneName
 */
function namesOf(locale, timeZone, timeZoneName) {
  const format = new Intl.DateTimeFormat(locale, { timeZone, timeZoneName, numberingSystem: "latn" });
  return [JANUARY, JULY].map((time) =>
    String(format.formatToParts(time).find(({ type }) => type === "timeZoneName")?.value),
  );
}

/** @param {string} offset Such as `GMT-03:30`. */
function toSeconds(offset) {
  const [hours = 0, minutes = 0] = offset.match(/\d+/g)?.map(Number) ?? [];
  const size = hours * 3600 + minutes * 60;
  return offset.includes("-") ? -size : size;
}

/**
 * @param {string} locale
 * @returns {ZoneNames}
 */
export function zoneNames(locale) {
  const offsetForms = (/** @type {"shortOffset" | "longOffset"} */ style) =>
    Object.fromEntries(Object.entries(OFFSET_SAMPLES).map(([form, zone]) => [form, namesOf(locale, zone, style)[0]]));
  /** @type {ZoneNames["byZone"]} */
  const byZone = {};
  for (const zone of ["UTC", ...Intl.supportedValuesOf("timeZone")]) {
    const names = Object.fromEntries(NAME_STYLES.map((style) => [style, namesOf(locale, zone, style)]));
    byZone[zone] = { offsets: namesOf("en", zone, "longOffset").map(toSeconds), names };
  }
  return { byZone, short: offsetForms("shortOffset"), long: offsetForms("longOffset") };
}
