// The parts of the runtime that a tool gets only if its code, or a dependency's, names them.

import fs from "node:fs";
import path from "node:path";
import { SDK } from "./job.mjs";
import { RUNTIME } from "./modules.mjs";

/** Each part's file in runtime/, which installs it, and what calls for it. They load in this order. */
const PARTS = {
  // Code that is made during a call may name it too.
  "node/buffer.ts": /Buffer\b|Function\b|\beval\b|\.constructor\b/,
  "node/console.ts": /\bconsole\.Console\b|\bConsole\b.*= console\b/,
  "web/messages.ts": /\bMessage(Channel|Port|Event)\b/,
  "web/user-timing.ts": /\bperformance\??\.(mark|measure|getEntries|clearM)/,
  "web/hmac-keys.ts": /\bimportKey\b/,
  "web/text-streams.ts": /\bText(De|En)coderStream\b/,
  "text/normalize.ts": /\.normalize\(\)|["'`]NFK?[CD]["'`]|prototype\.normalize\b/,
  "intl/base.ts": /\bIntl\b|\.toLocale(Date|Time)?String\b|\.localeCompare\b/,
  "intl/collator.ts": /\bCollator\b|\.localeCompare\b/,
  "intl/locale.ts":
    /\bIntl\.(Locale|getCanonicalLocales)\b|\b(Number|RelativeTime|List)Format\b|\b(PluralRules|Segmenter)\b|\.toLocaleString\b/,
  "intl/numbers.ts": /\b(Number|RelativeTime)Format\b|\bPluralRules\b|\.toLocaleString\b/,
  "intl/dates.ts": /\bDateTimeFormat\b|\.toLocale(Date|Time)?String\b/,
  "intl/phrases.ts": /\b(RelativeTime|List)Format\b/,
  "intl/segmenter.ts": /\bSegmenter\b/,
};

const INTL_CLASSES = /\b((Number|DateTime|RelativeTime|List)Format|PluralRules|Segmenter|Collator)\b/g;
const STREAMS = /(Read|Write)Stream\b|\.pipe\(|\bpipeline\b/;

/** Each locale adds a few MB, and a table of country codes should not add hundreds. */
const MAX_LOCALES = 16;
const LOCALE_LITERAL = /["'`]([a-z]{2,3}(?:-[A-Z][a-z]{3})?(?:-[A-Z]{2}|-\d{3})?)(?:-u-[a-z\d-]+)?["'`]/g;

/**
 * @typedef {object} Parts
 * @property {string[]} files
 * @property {boolean} streams Whether files and hashes should also be streams.
 * @property {Record<string, string>} locales Each tag that the tool may use, and the name of its data.
 */

/**
 * The name under which FormatJS keeps a locale's data.
 * @param {string} tag
 */
function dataNameOf(tag) {
  const { language, script, region } = new Intl.Locale(tag).maximize();
  const usualScript = new Intl.Locale(language).maximize().script;
  const base = script === usualScript ? language : `${language}-${script}`;
  const folder = path.join(SDK, "node_modules/@formatjs/intl-numberformat/locale-data");
  return [tag, `${base}-${region}`, base].find((name) => fs.existsSync(path.join(folder, `${name}.js`)));
}

/** @param {string[]} texts The author's files. */
function localesIn(texts) {
  const literalsOf = (/** @type {string} */ text) => [...text.matchAll(LOCALE_LITERAL)].map((match) => match[1]);
  // Many short words are also a language's code, so one without a region needs a hint on its line.
  const hinted = texts.flatMap((text) => text.split("\n").filter((line) => /locale|intl|lang/i.test(line)));
  const tags = [
    "en-US",
    ...texts.flatMap(literalsOf).filter((tag) => tag.includes("-")),
    ...hinted.flatMap(literalsOf),
  ];
  /** @type {Record<string, string>} */
  const locales = {};
  for (const tag of Intl.DateTimeFormat.supportedLocalesOf(tags)) {
    const name = dataNameOf(tag);
    if (!name || new Set([...Object.values(locales), name]).size > MAX_LOCALES) continue;
    locales[tag] = name;
    locales[name] = name;
  }
  return locales;
}

/**
 * @param {Pick<import("./bundle.mjs").Bundle, "guestCode" | "inputs">} bundled
 * @returns {Parts}
 */
export function partsFor({ guestCode, inputs }) {
  const sources = inputs.filter((file) => /\.([cm]?[jt]sx?|json)$/.test(file));
  const texts = sources.map((file) => fs.readFileSync(file, "utf8"));
  // Without `Intl`, a word such as `NumberFormat` means something else.
  const code = /\bIntl\b/.test(guestCode) ? guestCode : guestCode.replace(INTL_CLASSES, "");
  const named = Object.entries(PARTS).filter(([, pattern]) => pattern.test(code));
  const files = named.map(([file]) => file);
  // Libraries such as zod pass on a form that they are given, so only the author's own call counts.
  if (texts.some((text) => /(?<!path)\.normalize\(/.test(text))) files.unshift("text/normalize.ts");
  if (files.some((file) => file.startsWith("intl/"))) files.unshift("intl/base.ts");
  return {
    files: [...new Set(files)].map((file) => path.join(RUNTIME, file)),
    streams: STREAMS.test(guestCode),
    locales: files.includes("intl/base.ts") ? localesIn(texts) : {},
  };
}
