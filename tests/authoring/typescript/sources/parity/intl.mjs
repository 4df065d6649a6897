import { failuresOf } from "./errors.mjs";

const DATE = new Date("2024-03-10T09:05:09Z");
const LOCALES = [undefined, "en-GB", "de-DE", "sv-SE", "ja"];
const WORDS = [
  "b",
  "A",
  "a",
  "é",
  "e",
  "E",
  "e\u0301",
  "f",
  "Z",
  "ß",
  "ss",
  "st",
  "æ",
  "ae",
  "af",
  "ø",
  "o",
  "p",
  "_x",
  "-x",
  "x y",
  "xy",
  "X-z",
  "10",
  "9",
  "file10",
  "file2",
  "file02",
  "й",
  "и",
  "к",
  "Ω",
  "東",
  "あ",
  "🙂",
  "",
  "côte",
  "coté",
  "ﬁ",
  "fi",
];

export const dates = () =>
  LOCALES.map((locale) => [
    DATE.toLocaleDateString(locale),
    DATE.toLocaleTimeString(locale),
    DATE.toLocaleString(locale),
    DATE.toLocaleDateString(locale, { year: "numeric", month: "long", day: "numeric" }),
    DATE.toLocaleDateString(locale, { dateStyle: "full" }),
  ]);

export const timeZones = () =>
  ["America/New_York", "Asia/Kolkata", "Australia/Lord_Howe", "UTC"].map((timeZone) => [
    DATE.toLocaleString("en-US", { timeZone }),
    new Intl.DateTimeFormat("en-GB", { timeZone, dateStyle: "medium", timeStyle: "short" }).format(DATE),
    DATE.toLocaleTimeString("en-US", { timeZone, timeZoneName: "short", hour12: false }),
  ]);

export const dateParts = () =>
  Intl.DateTimeFormat("en-US", {
    timeZone: "Asia/Tokyo",
    hourCycle: "h23",
    day: "2-digit",
    hour: "2-digit",
  }).formatToParts(DATE);

const DATE_OPTIONS = [
  { weekday: "short", month: "numeric", day: "2-digit" },
  { weekday: "long", year: "2-digit", month: "long" },
  { era: "short", year: "numeric", month: "short", day: "numeric" },
  { weekday: "short" },
  { month: "long" },
];
const TIME_OPTIONS = [
  {},
  { hour: "numeric" },
  { hour: "2-digit", minute: "2-digit", hour12: true },
  { hour: "numeric", minute: "numeric", timeZoneName: "long", hourCycle: "h24" },
  { minute: "numeric", second: "numeric", fractionalSecondDigits: 2 },
  { hour: "numeric", dayPeriod: "long", hour12: true },
  { timeZoneName: "shortOffset" },
];

export const dateLayouts = () =>
  LOCALES.map((locale) =>
    DATE_OPTIONS.flatMap((date) =>
      TIME_OPTIONS.map((time) => DATE.toLocaleString(locale, { ...date, ...time, timeZone: "America/St_Johns" })),
    ),
  );

export const zoneHistory = () =>
  ["1880-01-01", "1945-06-01", "2011-12-30T10:00Z", "2024-03-31T00:59:59Z", "2024-03-31T01:00Z", "2100-07-01"].map(
    (day) =>
      ["europe/berlin", "Pacific/Apia", "US/Eastern"].map((timeZone) =>
        new Date(day).toLocaleString("en-GB", { timeZone, timeZoneName: "longOffset" }),
      ),
  );

export function defaults() {
  const { locale, timeZone } = new Intl.DateTimeFormat().resolvedOptions();
  return [locale, timeZone, new Date(Number.NaN).toLocaleDateString(), [1000, DATE].toLocaleString("de-DE")];
}

export const numbers = () =>
  LOCALES.map((locale) =>
    [
      {},
      { style: "currency", currency: "EUR" },
      { style: "percent" },
      { notation: "compact" },
      { style: "unit", unit: "kilometer" },
      { maximumFractionDigits: 1 },
    ].map((options) => (-12345.675).toLocaleString(locale, options)),
  );

export const phrases = () => [
  new Intl.RelativeTimeFormat("de-DE", { numeric: "auto" }).format(-1, "day"),
  new Intl.ListFormat("en-GB").format(["a", "b", "c"]),
  new Intl.PluralRules("en", { type: "ordinal" }).select(22),
  12345678901234567890n.toLocaleString(),
  Array.from(new Intl.Segmenter().segment("e\u0301👨‍👩‍👧"), ({ segment }) => segment),
];

export const sorting = () =>
  [
    {},
    { numeric: true },
    { sensitivity: "base" },
    { sensitivity: "accent" },
    { sensitivity: "case" },
    { caseFirst: "upper" },
    { ignorePunctuation: true },
  ].map((options) => WORDS.toSorted((a, b) => a.localeCompare(b, undefined, options)).join("|"));

export const collator = () => WORDS.toSorted(new Intl.Collator("de-DE").compare);
export const refusals = () =>
  failuresOf(
    () => DATE.toLocaleString("en", { timeZone: "Mars/Base" }),
    () => (1).toLocaleString("en", { style: "currency" }),
    () => DATE.toLocaleString("not a locale"),
    () => DATE.toLocaleDateString("en", { timeStyle: "short" }),
  );
