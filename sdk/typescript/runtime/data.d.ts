// What the builder supplies: see builder/data.mjs and builder/parts.mjs.

/** Whether the tool's code names streams. Without them, files and hashes leave that library out. */
declare const TOOLCELL_USES_STREAMS: boolean;

declare module "data:locales" {
  /** Each tag that the tool may use, and the name of its data. */
  const locales: Record<string, string>;
  export default locales;
}

declare module "data:tailored-locales" {
  const tags: string[];
  export default tags;
}

declare module "data:collation" {
  const table: import("./intl/collator.ts").Table;
  export default table;
}

declare module "data:date-locales" {
  /** The JSON of each `DateLocale`, by the name of its data. */
  const locales: Record<string, string>;
  export default locales;
}

declare module "data:digits" {
  /** The digits from 0 to 9 of each numbering system. */
  const digits: Record<string, string>;
  export default digits;
}

declare module "data:time-zones" {
  const json: string;
  export default json;
}

declare module "data:case-ranges" {
  /** The contents of a character class for each of these Unicode properties. */
  const ranges: Record<"cased" | "ignorable", string>;
  export default ranges;
}

declare module "data:normalization" {
  const json: string;
  export default json;
}

declare module "data:formatjs/*" {
  /** Adds the tool's locales to that library, which must be in `Intl` by then. */
  export default function load(): void;
}
