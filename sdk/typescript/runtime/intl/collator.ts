// `Intl.Collator` and `localeCompare` in Unicode's default order, which most languages share.

import table from "data:collation";
import tailored from "data:tailored-locales";
import { setMethod } from "../text/absent.ts";
import { chooseLocale, type Locales, reusing, supportedLocalesOf } from "./base.ts";

export interface Table {
  /** The characters, sorted. */
  order: string;
  /** How each differs from the one before: 1 as a letter, 2 in accent, 3 in case or form, 0 not at all. */
  steps: string;
  /** JSON: the characters that sort as several others. */
  expansions: string;
}

/** A weight for each level. Zero has no place at that level. */
type Weights = [letter: number, accent: number, form: number];
type Key = [letters: number[], accents: number[], forms: number[]];

const LEVELS: Record<string, number[]> = { base: [0], accent: [0, 1], case: [0, 2], variant: [0, 1, 2] };
const TABLE_END = 0x20000;
/** Puts the stroke of a letter such as ø after the combining accents. */
const STROKES = 1000;

const expansions: Record<string, string> = JSON.parse(table.expansions);
const letters = new Uint16Array(TABLE_END);
const accents = new Uint16Array(TABLE_END);
const forms = new Uint8Array(TABLE_END);

function fillWeights(): void {
  let weights: Weights = [0, 0, 0];
  for (const [index, character] of [...table.order].entries()) {
    const [letter, accent, form] = weights;
    const step = table.steps[index];
    if (step === "1") weights = [letter + 1, 1, 1];
    if (step === "2") weights = [letter, Math.max(accent, 1) + 1, 1];
    if (step === "3") weights = [letter, accent, form + 1];
    const code = character.codePointAt(0) ?? 0;
    letters[code] = weights[0];
    accents[code] = weights[1];
    forms[code] = weights[2];
  }
}
fillWeights();

/** Control and formatting characters, and the like. */
const ignored = new Set([...table.order].slice(0, table.steps.search(/[^0]/)));
const FIRST_SYMBOL = letters["`".charCodeAt(0)];
const ZERO = letters["0".charCodeAt(0)];

function weightsOf(character: string): Weights[] {
  const code = character.codePointAt(0) ?? 0;
  if (!forms[code]) return ignored.has(character) ? [] : [[TABLE_END + code, 1, 1]];
  if (letters[code] === 0 || accents[code] === 1) return [[letters[code], accents[code], forms[code]]];
  return [
    [letters[code], 1, forms[code]],
    [0, STROKES + accents[code], 1],
  ];
}

function addCharacter(key: Key, character: string, ignoresPunctuation: boolean): void {
  const parts = expansions[character] ?? character;
  // A ligature comes after the letters that it stands for, while an accented letter equals its parts.
  const isLigature = [...parts].filter((part) => letters[part.codePointAt(0) ?? 0] > 0).length > 1;
  for (const part of parts) {
    for (const [letter, accent, form] of weightsOf(part)) {
      if (ignoresPunctuation && letter > 0 && letter < FIRST_SYMBOL) continue;
      if (letter > 0) key[0].push(letter);
      key[1].push(accent);
      key[2].push(isLigature ? form + 0.5 : form);
    }
  }
}

/** A longer number is a larger one, so its length comes before its digits. */
function addNumber(key: Key, digits: string): void {
  const significant = digits.replace(/^0+(?=\d)/, "");
  key[0].push(ZERO, significant.length, ...Array.from(significant, Number));
  key[1].push(1);
  key[2].push(1);
}

function compareLists(first: number[], second: number[]): number {
  for (let at = 0; at < first.length && at < second.length; at++) {
    if (first[at] !== second[at]) return first[at] < second[at] ? -1 : 1;
  }
  return Math.sign(first.length - second.length);
}

class Collator {
  static supportedLocalesOf = supportedLocalesOf;

  readonly #options: Intl.ResolvedCollatorOptions;
  /** A sort compares each string many times. */
  readonly #keys = new Map<string, Key>();

  constructor(locales?: Locales, options: Intl.CollatorOptions = {}) {
    const { tag, extension } = chooseLocale(locales);
    if (tailored.includes(tag)) throw new RangeError(`the alphabetical order of ${tag} is not supported; use "en"`);
    if (/-(co|kf)-/.test(extension) || options.collation) throw new RangeError("other collations are not supported");
    const { usage = "sort", sensitivity = "variant", caseFirst = "false" } = options;
    if (!Object.hasOwn(LEVELS, sensitivity)) throw new RangeError(`${sensitivity} is not a sensitivity`);
    this.#options = {
      locale: tag,
      usage,
      sensitivity,
      ignorePunctuation: Boolean(options.ignorePunctuation),
      collation: "default",
      numeric: Boolean(options.numeric ?? /-kn(?!-false)\b/.test(extension)),
      caseFirst,
    };
  }

  #keyOf(text: string): Key {
    let key = this.#keys.get(text);
    if (key) return key;
    key = [[], [], []];
    const { numeric, ignorePunctuation, sensitivity, caseFirst } = this.#options;
    const tokens = numeric ? (text.match(/\d+|./gsu) ?? []) : [...text];
    for (const token of tokens) {
      if (numeric && token[0] >= "0" && token[0] <= "9") addNumber(key, token);
      else addCharacter(key, token, ignorePunctuation);
    }
    if (sensitivity === "case" || caseFirst === "upper") {
      const cased = tokens.filter((token) => token.toLowerCase() !== token.toUpperCase());
      const cases = cased.map((token) => Number((token === token.toLowerCase()) === (caseFirst === "upper")));
      key[2] = sensitivity === "case" ? cases : [...cases, ...key[2]];
    }
    this.#keys.set(text, key);
    return key;
  }

  compare = (first: unknown, second: unknown): number => {
    const firstKey = this.#keyOf(String(first));
    const secondKey = this.#keyOf(String(second));
    for (const level of LEVELS[this.#options.sensitivity]) {
      const order = compareLists(firstKey[level], secondKey[level]);
      if (order !== 0) return order;
    }
    return 0;
  };

  resolvedOptions(): Intl.ResolvedCollatorOptions {
    return { ...this.#options };
  }
}

const collatorFor = reusing((locales, options?: Intl.CollatorOptions) => new Collator(locales, options));

// Unlike a class, the standard's constructor may be called without `new`.
setMethod(Intl, "Collator", new Proxy(Collator, { apply: (_, __, args) => new Collator(...args) }));
setMethod(String.prototype, "localeCompare", function (this: string, other: unknown, ...settings: [Locales]): number {
  return collatorFor(...settings).compare(this, other);
});
