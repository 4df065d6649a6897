// Learns from Node how it lays out each combination of date fields, for runtime/intl/date-layout.ts.

/**
 * @typedef {import("../runtime/intl/date-layout.ts").Layouts} Layouts
 * @typedef {import("../runtime/intl/date-layout.ts").Piece} Piece
 * @typedef {Record<string, unknown>} Options
 */

const NUMBERS = [undefined, "numeric", "2-digit"];
const NAMES = [undefined, "narrow", "short", "long"];
const STYLES = [undefined, "full", "long", "medium", "short"];
const ZONES = [undefined, "short", "long", "shortOffset", "longOffset", "shortGeneric", "longGeneric"];

const DATE = { weekday: NAMES, era: NAMES, year: NUMBERS, month: [...NUMBERS, ...NAMES.slice(1)], day: NUMBERS };
const CLOCK = { hour: NUMBERS, minute: NUMBERS, second: NUMBERS, hourCycle: ["h12", "h23"] };
const FRACTION = { fractionalSecondDigits: [undefined, 3] };

/** The runtime joins any other date and time, as ICU does. @type {Record<string, unknown[]>[]} */
const GROUPS = [
  DATE,
  { ...CLOCK, ...FRACTION, timeZoneName: ZONES },
  { ...CLOCK, dayPeriod: NAMES },
  { ...CLOCK, ...FRACTION, weekday: NAMES },
  { ...CLOCK, weekday: NAMES, dayPeriod: NAMES },
  { ...CLOCK, weekday: NAMES, timeZoneName: ZONES, hour: NUMBERS.slice(1) },
  { dateStyle: STYLES, timeStyle: STYLES, hourCycle: CLOCK.hourCycle },
];

/** The options that make up a pattern's key, in its order. */
const FIELDS = [...new Set(GROUPS.flatMap(Object.keys))];

/** Each number has one digit, so that padding shows, and each name differs by its width. */
const PROBE = Date.UTC(2009, 8, 2, 1, 3, 4, 567);

/** @param {number} length @param {(index: number) => number} instant */
const series = (length, instant) => Array.from({ length }, (_, index) => instant(index));

/** For each field that is written in words, an instant for each of its values. @type {Record<string, number[]>} */
const SAMPLES = {
  era: [Date.UTC(-1, 0), PROBE],
  month: series(12, (month) => Date.UTC(2009, month, 2)),
  weekday: series(7, (day) => Date.UTC(2009, 8, 6 + day)),
  dayPeriod: [...series(24, (hour) => Date.UTC(2009, 8, 2, hour, 30, 30)), Date.UTC(2009, 8, 2, 12)],
};

/**
 * @param {Record<string, unknown[]>} group
 * @returns {Options[]}
 */
function combinationsOf(group) {
  /** @type {Options[]} */
  let all = [{}];
  for (const [name, values] of Object.entries(group))
    all = all.flatMap((options) => values.map((value) => ({ ...options, [name]: value })));
  return all;
}

/** @param {string} locale @param {Options} options */
function formatOf(locale, options) {
  const fixed = { timeZone: "UTC", calendar: "gregory", numberingSystem: "latn" };
  return new Intl.DateTimeFormat(locale, { ...options, ...fixed });
}

/** @param {Intl.DateTimeFormat} format @param {string} type */
function wordsOf(format, type) {
  return SAMPLES[type].map((instant) => format.formatToParts(instant).find((part) => part.type === type)?.value ?? "");
}

/** Collects one locale's patterns, and keeps each piece once. */
class Collector {
  /** @type {Piece[]} */
  pieces = [];
  /** @type {Map<string, number>} */
  #indexes = new Map();

  /** @param {string} locale */
  constructor(locale) {
    this.locale = locale;
  }

  /** @param {Options} options */
  patternOf(options) {
    const format = formatOf(this.locale, options);
    const parts = format.formatToParts(PROBE);
    const types = parts.map(({ type }) => type);
    return parts.map(({ type, value }) => {
      // Two sets of words may share the probe's, so the key also has what else chooses between them.
      const setting =
        type === "dayPeriod" ? types.includes("minute") || types.includes("second") : types.includes("day");
      const key = type in SAMPLES ? [type, value, Object(options)[type], setting].join() : `${type},${value}`;
      if (!this.#indexes.has(key)) {
        this.#indexes.set(key, this.pieces.length);
        this.pieces.push({
          type,
          probe: value,
          width: Object(format.resolvedOptions())[type],
          words: type in SAMPLES ? wordsOf(format, type) : undefined,
        });
      }
      return Number(this.#indexes.get(key));
    });
  }
}

/**
 * What stands around a date and a time, as in `{date} at {time}`.
 * @param {string} locale
 * @param {Options} date
 */
function joinerOf(locale, date) {
  const time = { hour: "2-digit", minute: "2-digit", second: "2-digit", hourCycle: "h23" };
  const textOf = (/** @type {Options} */ options) =>
    formatOf(locale, options)
      .formatToParts(PROBE)
      .map(({ value }) => value)
      .join("");
  return textOf({ ...date, ...time })
    .replace(textOf(date), "{date}")
    .replace(textOf(time), "{time}");
}

/**
 * @param {string} locale
 * @returns {Layouts}
 */
export function dateLayouts(locale) {
  const collector = new Collector(locale);
  /** @type {Layouts["patterns"]} */
  const patterns = {};
  for (const options of GROUPS.flatMap(combinationsOf)) {
    const hasCycle = options.hour || options.timeStyle;
    const used = { ...options, hourCycle: hasCycle ? options.hourCycle : undefined };
    patterns[FIELDS.map((name) => Object(used)[name]).join()] ??= collector.patternOf(used);
  }
  const date = { year: "numeric", day: "numeric" };
  return {
    fields: FIELDS,
    pieces: collector.pieces,
    patterns,
    joiners: {
      full: joinerOf(locale, { ...date, month: "long", weekday: "long" }),
      long: joinerOf(locale, { ...date, month: "long" }),
      medium: joinerOf(locale, { ...date, month: "short" }),
      short: joinerOf(locale, { ...date, month: "numeric" }),
    },
  };
}
