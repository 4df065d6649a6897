import loadDates from "data:formatjs/datetimeformat";
import locales from "data:locales";
import { DateTimeFormat } from "@formatjs/intl-datetimeformat";
import { setMethod } from "../text/absent.ts";
import { installFormat, type Locales, reusing } from "./base.ts";

type Options = Intl.DateTimeFormatOptions;

const DATE_FIELDS = ["weekday", "year", "month", "day"] as const;
const TIME_FIELDS = ["dayPeriod", "hour", "minute", "second", "fractionalSecondDigits"] as const;
const DATE: Options = { year: "numeric", month: "numeric", day: "numeric" };
const TIME: Options = { hour: "numeric", minute: "numeric", second: "numeric" };

/** The library would fall back to the Gregorian calendar in silence. */
function refuseOtherCalendars(options: Options | undefined, tag: string): void {
  const usual = /^fa\b/.test(tag) ? "persian" : /^th\b/.test(tag) ? "buddhist" : "gregory";
  const calendar = options?.calendar ?? /-ca-([a-z\d]+)/.exec(tag)?.[1] ?? usual;
  if (calendar !== "gregory" && calendar !== "iso8601") {
    throw new RangeError(`the calendar ${calendar} is not supported; pass calendar: "gregory"`);
  }
}

installFormat("DateTimeFormat", DateTimeFormat, refuseOtherCalendars);
loadDates();
require("@formatjs/intl-datetimeformat/add-all-tz.js");

// CLDR has a narrow space before AM and PM. Node's `format` gives a plain one, which code relies on.
const boundFormat = Object.getOwnPropertyDescriptor(DateTimeFormat.prototype, "format")?.get as () => (
  date?: Date | number,
) => string;
Object.defineProperty(DateTimeFormat.prototype, "format", {
  get() {
    const format = boundFormat.call(this);
    return (date?: Date | number) => format(date).replaceAll("\u202f", " ");
  },
});

// The library prepares a locale on first use, which should not be during each call.
for (const tag of Object.keys(locales)) new Intl.DateTimeFormat(tag, { calendar: "gregory" }).format(0);

/** `defaults` apply unless the options name a style, or one of `fields`. */
function installMethod(
  name: string,
  fields: readonly (keyof Options)[],
  defaults: Options,
  refused?: keyof Options,
): void {
  const formatFor = reusing((locales, options: Options = {}) => {
    if (refused && options[refused] !== undefined) throw new TypeError(`Invalid option : ${refused}`);
    const isChosen = [...fields, "dateStyle" as const, "timeStyle" as const].some((key) => options[key] !== undefined);
    return new Intl.DateTimeFormat(locales, isChosen ? options : { ...options, ...defaults });
  });
  setMethod(Date.prototype, name, function (this: Date, locales: Locales, options?: Options): string {
    return Number.isNaN(this.getTime()) ? "Invalid Date" : formatFor(locales, options).format(this);
  });
}

installMethod("toLocaleString", [...DATE_FIELDS, ...TIME_FIELDS], { ...DATE, ...TIME });
installMethod("toLocaleDateString", DATE_FIELDS, DATE, "timeStyle");
installMethod("toLocaleTimeString", TIME_FIELDS, TIME, "dateStyle");
