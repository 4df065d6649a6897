import { setMethod } from "../text/absent.ts";
import { installFormat, type Locales, reusing } from "./base.ts";
import { DateTimeFormat } from "./date-format.ts";
import { DATE_FIELDS, DEFAULT_DATE, TIME_FIELDS } from "./date-layout.ts";

type Options = Intl.DateTimeFormatOptions;

const DEFAULT_TIME: Options = { hour: "numeric", minute: "numeric", second: "numeric" };

installFormat("DateTimeFormat", DateTimeFormat);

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

installMethod("toLocaleString", [...DATE_FIELDS, ...TIME_FIELDS], { ...DEFAULT_DATE, ...DEFAULT_TIME });
installMethod("toLocaleDateString", DATE_FIELDS, DEFAULT_DATE, "timeStyle");
installMethod("toLocaleTimeString", TIME_FIELDS, DEFAULT_TIME, "dateStyle");
