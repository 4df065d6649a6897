// Lays out a date by the patterns that builder/date-patterns.mjs learned from Node.

/** A field or a literal. `probe` is how it came out for a sample date. */
export interface Piece {
  type: string;
  probe: string;
  /** The option that describes it, such as `2-digit`. */
  width?: string;
  words?: string[];
}

export interface Layouts {
  /** The options whose values, joined, are a key of `patterns`. */
  fields: string[];
  pieces: Piece[];
  patterns: Record<string, number[]>;
  joiners: Record<"full" | "long" | "medium" | "short", string>;
}

type Options = Intl.DateTimeFormatOptions;

export const DATE_FIELDS = ["weekday", "year", "month", "day"] as const;
export const TIME_FIELDS = ["dayPeriod", "hour", "minute", "second", "fractionalSecondDigits"] as const;
export const DEFAULT_DATE: Options = { year: "numeric", month: "numeric", day: "numeric" };

/** The index of the word for 12:00 exactly, after those for the 24 hours. */
const NOON = 24;

function lookUp({ fields, patterns, pieces }: Layouts, options: Options): Piece[] | undefined {
  const key = fields.map((name) => Object(options)[name]).join();
  return patterns[key]?.map((index) => pieces[index]);
}

function joinerFor({ joiners }: Layouts, { month, weekday }: Options): string {
  if (month === "long") return weekday ? joiners.full : joiners.long;
  return month === "short" ? joiners.medium : joiners.short;
}

function joined(layouts: Layouts, options: Options): Piece[] | undefined {
  const { weekday, era, year, month, day, ...time } = options;
  if (!(weekday || year || month || day)) return undefined;
  const datePieces = lookUp(layouts, { weekday, era, year, month, day });
  const timePieces = lookUp(layouts, time);
  if (!datePieces || !timePieces) return undefined;
  // By itself, a zone's name comes with the default date.
  const isZoneOnly = TIME_FIELDS.every((name) => options[name] === undefined);
  const timeOrZone = isZoneOnly ? timePieces.filter(({ type }) => type === "timeZoneName") : timePieces;
  return joinerFor(layouts, options)
    .split(/(\{\w+\})/)
    .flatMap((text) => {
      if (text === "{date}") return datePieces;
      if (text === "{time}") return timeOrZone;
      return text ? [{ type: "literal", probe: text }] : [];
    });
}

/** ICU patches such a time together in a way that depends on the other fields. */
function skipsAUnit({ hour, minute, second, fractionalSecondDigits }: Options): boolean {
  if (fractionalSecondDigits) return !(minute && second);
  return Boolean(hour && second && !minute);
}

export function patternFor(layouts: Layouts, given: Options, hourCycle: string): Piece[] {
  const isChosen = [...DATE_FIELDS, ...TIME_FIELDS, "dateStyle", "timeStyle"].some((name) => Object(given)[name]);
  const options: Options = { ...given, ...(isChosen ? {} : DEFAULT_DATE), hourCycle: undefined };
  if (options.hour || options.timeStyle) options.hourCycle = hourCycle.startsWith("h1") ? "h12" : "h23";
  if (options.fractionalSecondDigits) options.fractionalSecondDigits = 3;
  const pattern = lookUp(layouts, options) ?? joined(layouts, options);
  if (pattern && !skipsAUnit(options)) return pattern;
  const names = layouts.fields.filter((name) => Object(given)[name] !== undefined);
  throw new RangeError(`formatting a date with ${names.join(", ")} together is not supported`);
}

function hourIn(hourCycle: string, hour: number): number {
  if (hourCycle === "h11") return hour % 12;
  if (hourCycle === "h12") return hour % 12 || 12;
  return hourCycle === "h24" ? hour || 24 : hour;
}

/** Noon lasts as long as the clock shows 12:00. */
function dayPeriodOf(local: Date, pattern: Piece[]): number {
  const shows = (field: string): boolean => pattern.some(({ type }) => type === field);
  const isPast = (shows("minute") && local.getUTCMinutes() > 0) || (shows("second") && local.getUTCSeconds() > 0);
  return local.getUTCHours() === 12 && !isPast ? NOON : local.getUTCHours();
}

export interface Layout {
  pattern: Piece[];
  hourCycle: string;
  fractionDigits?: number;
}

/** The text of a piece. The UTC fields of `local` are the time in the zone. */
export function textOf({ type, probe, words = [] }: Piece, local: Date, layout: Layout): string {
  const padded = (value: number): string => String(value).padStart(probe.length, "0");
  const year = local.getUTCFullYear();
  const yearOfEra = year > 0 ? year : 1 - year;
  switch (type) {
    case "era":
      return words[year > 0 ? 1 : 0];
    case "year":
      return probe.length === 2 ? padded(yearOfEra % 100) : String(yearOfEra);
    case "month":
      return words[local.getUTCMonth()];
    case "weekday":
      return words[local.getUTCDay()];
    case "day":
      return padded(local.getUTCDate());
    case "dayPeriod":
      return words[dayPeriodOf(local, layout.pattern)];
    case "hour":
      return padded(hourIn(layout.hourCycle, local.getUTCHours()));
    case "minute":
      return padded(local.getUTCMinutes());
    case "second":
      return padded(local.getUTCSeconds());
    case "fractionalSecond":
      return padded(local.getUTCMilliseconds()).slice(0, layout.fractionDigits);
    default:
      return probe;
  }
}
