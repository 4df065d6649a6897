// Reads and checks the options of `Intl.DateTimeFormat`.

type Options = Intl.DateTimeFormatOptions;

const NUMBERS = ["numeric", "2-digit"];
const NAMES = ["narrow", "short", "long"];
const STYLES = ["full", "long", "medium", "short"];

const COMPONENTS = {
  weekday: NAMES,
  era: NAMES,
  year: NUMBERS,
  month: [...NUMBERS, ...NAMES],
  day: NUMBERS,
  dayPeriod: NAMES,
  hour: NUMBERS,
  minute: NUMBERS,
  second: NUMBERS,
  fractionalSecondDigits: ["1", "2", "3"],
  timeZoneName: ["short", "long", "shortOffset", "longOffset", "shortGeneric", "longGeneric"],
};
const CHOICES = { ...COMPONENTS, dateStyle: STYLES, timeStyle: STYLES, hourCycle: ["h11", "h12", "h23", "h24"] };

/** The options that choose a pattern. */
export function readOptions(given: Options): Options {
  const options: Record<string, string | number> = {};
  for (const [name, choices] of Object.entries(CHOICES)) {
    const value = Object(given)[name];
    if (value === undefined) continue;
    if (!choices.includes(String(value)))
      throw new RangeError(`Value ${value} out of range for Intl.DateTimeFormat options property ${name}`);
    options[name] = name === "fractionalSecondDigits" ? Number(value) : String(value);
  }
  const component = Object.keys(COMPONENTS).find((name) => name in options);
  if (component && (options.dateStyle || options.timeStyle))
    throw new TypeError(`Can't set option ${component} when dateStyle or timeStyle is used`);
  return options;
}

/** The value of a key in a locale's `-u-` extension. */
export const extensionOf = (locale: string, key: string): string | undefined =>
  new RegExp(`-u(?:-.*)?-${key}-([a-z\\d]+)`).exec(locale)?.[1];
