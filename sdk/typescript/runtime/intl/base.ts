// The `Intl` object, which the other files here fill, and the choice of a locale.

import locales from "data:locales";
import { setMethod } from "../text/absent.ts";

export type Locales = string | { toString(): string } | readonly string[] | undefined;

const DEFAULT_LOCALE = "en-US";

setMethod(globalThis, "Intl", { [Symbol.toStringTag]: "Intl" });

const listOf = (requested: Locales): string[] => [requested ?? []].flat().map(String);

function known(tag: string): { tag: string; extension: string; dataName: string } | undefined {
  const [, base, extension = ""] = /^(.*?)(-u-.*)?$/s.exec(tag.toLowerCase()) ?? [];
  const found = Object.keys(locales).find((name) => name.toLowerCase() === base);
  return found ? { tag: found, extension, dataName: locales[found] } : undefined;
}

/** Fails for a locale without data, where Node would have used it and the libraries would use English. */
export function chooseLocale(requested: Locales): NonNullable<ReturnType<typeof known>> {
  const [first = DEFAULT_LOCALE] = listOf(requested);
  const found = known(first === "default" || first === "und" ? DEFAULT_LOCALE : first);
  if (found) return found;
  throw new RangeError(
    `the locale ${first} is not in this tool, which has ${Object.keys(locales).join(", ")}; name it with its region in the source, as in "de-DE"`,
  );
}

export const supportedLocalesOf = (requested: Locales): string[] => listOf(requested).filter(known);

interface Format {
  resolvedOptions(): object;
}

type Options = Record<string, unknown> | undefined;

/** Puts a class into `Intl`, limited to the tool's locales. */
export function installFormat(name: string, library: object): void {
  const Library = library as new (locale: string, options: Options) => Format;
  const create = ([requested, options]: unknown[]): Format => {
    const { tag, extension, dataName } = chooseLocale(requested as Locales);
    const format = new Library(dataName + extension, options as Options);
    setMethod(format, "resolvedOptions", () => ({
      ...Library.prototype.resolvedOptions.call(format),
      locale: tag + extension,
    }));
    return format;
  };
  setMethod(Library, "supportedLocalesOf", supportedLocalesOf);
  setMethod(
    Intl,
    name,
    new Proxy(Library, { apply: (_, __, args) => create(args), construct: (_, args) => create(args) }),
  );
}

/** Remembers the last result, since `toLocaleString` in a loop would make the same format each time. */
export function reusing<O, T>(make: (requested: never, options?: O) => T): (requested: Locales, options?: O) => T {
  let last: { key: string; made: T } | undefined;
  return (requested, options) => {
    const key = options ? `${requested} ${JSON.stringify(options)}` : String(requested);
    if (last?.key !== key) last = { key, made: make(requested as never, options) };
    return last.made;
  };
}

setMethod(Array.prototype, "toLocaleString", function (this: Date[], ...args: []): string {
  return Array.from(this, (item) => item?.toLocaleString(...args) ?? "").join(",");
});
