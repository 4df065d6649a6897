// `Intl.DateTimeFormat` for the Gregorian calendar, with the patterns and words of the Node that built the tool.

import localesJson from "data:date-locales";
import DIGITS from "data:digits";
import { type Layout, type Layouts, patternFor, textOf } from "./date-layout.ts";
import { extensionOf, readOptions } from "./date-options.ts";
import { TimeZone, type ZoneNames } from "./time-zones.ts";

type Options = Intl.DateTimeFormatOptions;
type Part = { type: string; value: string };

export interface DateLocale {
  layouts: Layouts;
  zoneNames: ZoneNames;
  calendar: string;
  numberingSystem: string;
  cycles: Record<"usual" | "twelve" | "twentyFour", string>;
}

const LOCALES: Record<string, DateLocale> = Object.fromEntries(
  Object.entries(localesJson).map(([name, json]) => [name, JSON.parse(json)]),
);

function hourCycleOf({ cycles }: DateLocale, { hour12, hourCycle }: Options, locale: string): string {
  if (hour12 !== undefined) return hour12 ? cycles.twelve : cycles.twentyFour;
  return hourCycle ?? extensionOf(locale, "hc") ?? cycles.usual;
}

/** The digits from 0 to 9, unless they are the usual ones. */
function digitsOf(numberingSystem: string, { fractionalSecondDigits }: Options): string[] | undefined {
  if (numberingSystem === "latn") return undefined;
  if (!Object.hasOwn(DIGITS, numberingSystem)) throw new RangeError(`the digits ${numberingSystem} are not supported`);
  if (fractionalSecondDigits)
    throw new RangeError(`fractions of a second in ${numberingSystem} digits are not supported`);
  return [...DIGITS[numberingSystem]];
}

export class DateTimeFormat {
  readonly #data: DateLocale;
  readonly #options: Options;
  readonly #calendar: string;
  readonly #numberingSystem: string;
  readonly #digits?: string[];
  readonly #zone: TimeZone;
  readonly #layout: Layout;

  /** `locale` is the name of its data, and then any extension. */
  constructor(locale: string, given: Options = {}) {
    const data = LOCALES[locale.split("-u-")[0]];
    const options = readOptions(given);
    this.#data = data;
    this.#options = options;
    this.#calendar = given.calendar ?? extensionOf(locale, "ca") ?? data.calendar;
    if (this.#calendar !== "gregory")
      throw new RangeError(`the calendar ${this.#calendar} is not supported; pass calendar: "gregory"`);
    this.#numberingSystem = given.numberingSystem ?? extensionOf(locale, "nu") ?? data.numberingSystem;
    this.#digits = digitsOf(this.#numberingSystem, options);
    this.#zone = TimeZone.named(given.timeZone === undefined ? "UTC" : String(given.timeZone));
    const hourCycle = hourCycleOf(data, given, locale);
    const pattern = patternFor(data.layouts, options, hourCycle);
    this.#layout = { pattern, hourCycle, fractionDigits: options.fractionalSecondDigits };
  }

  resolvedOptions(): Options {
    const { dateStyle, timeStyle, hour, fractionalSecondDigits, timeZoneName } = this.#options;
    const { pattern, hourCycle } = this.#layout;
    const widths = dateStyle || timeStyle ? [] : pattern.map(({ type, width }) => [type, width]);
    const resolved = {
      calendar: this.#calendar,
      numberingSystem: this.#numberingSystem,
      timeZone: this.#zone.name,
      ...(hour || timeStyle ? { hourCycle, hour12: hourCycle.startsWith("h1") } : {}),
      ...Object.fromEntries(widths),
      fractionalSecondDigits,
      timeZoneName,
      dateStyle,
      timeStyle,
    };
    return Object.fromEntries(Object.entries(resolved).filter(([, value]) => value !== undefined));
  }

  #zoneName(time: number): string {
    const { timeZoneName, timeStyle } = this.#options;
    return this.#zone.nameAt(time, timeZoneName ?? (timeStyle === "full" ? "long" : "short"), this.#data.zoneNames);
  }

  formatToParts(date: Date | number = Date.now()): Part[] {
    const time = new Date(Number(date)).getTime();
    if (Number.isNaN(time)) throw new RangeError("Invalid time value");
    const local = new Date(time + this.#zone.offsetAt(time) * 1000);
    const digits = this.#digits;
    const parts: Part[] = [];
    for (const piece of this.#layout.pattern) {
      const { type } = piece;
      let value = type === "timeZoneName" ? this.#zoneName(time) : textOf(piece, local, this.#layout);
      if (digits) value = value.replace(/\d/g, (digit) => digits[Number(digit)]);
      const last = parts.at(-1);
      if (type === "literal" && last?.type === "literal") last.value += value;
      else parts.push({ type, value });
    }
    return parts;
  }

  /** CLDR has a narrow space before AM and PM. Node's `format` gives a plain one, which code relies on. */
  get format(): (date?: Date | number) => string {
    return (date) => {
      const texts = this.formatToParts(date).map(({ value }) => value);
      return texts.join("").replaceAll("\u202f", " ");
    };
  }

  formatRange(): never {
    throw new RangeError("formatting a range of dates is not supported; format each end");
  }

  formatRangeToParts(): never {
    return this.formatRange();
  }

  get [Symbol.toStringTag](): string {
    return "Intl.DateTimeFormat";
  }
}
