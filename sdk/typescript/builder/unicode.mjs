// The ranges of Unicode properties, taken from Node's own tables, since the engine has none.

/** Enough for a pattern that arrives as input. */
const COMMON = [
  ..."L Lu Ll Lt Lm Lo M Mn Mc Me N Nd Nl No P Pc Pd Ps Pe Pi Pf Po S Sm Sc Sk So Z Zs Cc Cf".split(" "),
  ..."Letter Number Punctuation Alphabetic Uppercase Lowercase White_Space ASCII Emoji Extended_Pictographic".split(
    " ",
  ),
  ..."Latin Greek Cyrillic Arabic Hebrew Han Hiragana Katakana Hangul Thai Devanagari"
    .split(" ")
    .map((script) => `Script=${script}`),
];

/**
 * Runs of code points that stay apart in a string: lone surrogates would pair up across the gaps.
 * @returns {string[]}
 */
function allCodePoints() {
  return [
    [0, 0xdc00],
    [0xdc00, 0x10000],
    [0x10000, 0x110000],
  ].map(([from, to]) => {
    let text = "";
    for (let at = from; at < to; at += 1024)
      text += String.fromCodePoint(...Array.from({ length: 1024 }, (_, step) => at + step));
    return text;
  });
}

/**
 * @param {RegExp} run
 * @param {string[]} texts
 */
function rangesOf(run, texts) {
  const spelled = (/** @type {string | undefined} */ character) => `\\u{${character?.codePointAt(0)?.toString(16)}}`;
  return texts
    .flatMap((text) => text.match(run) ?? [])
    .map((found) => `${spelled(found)}-${spelled([...found.slice(-2)].at(-1))}`)
    .join("");
}

/** @type {{cased: string, ignorable: string} | undefined} */
let cases;

/** What decides whether a sigma ends a word. */
export function caseRanges() {
  if (!cases) {
    const texts = allCodePoints();
    cases = { cased: rangesOf(/\p{Cased}+/gu, texts), ignorable: rangesOf(/\p{Case_Ignorable}+/gu, texts) };
  }
  return cases;
}

/**
 * @param {string} code The bundle.
 * @param {import("./uses.mjs").Use[]} uses
 * @returns {Record<string, string> | null} Null if the tool has no use for any.
 */
export function unicodeProperties(code, uses) {
  const named = [...code.matchAll(/\\[pP]\{([\w=]+)\}/g)].map((match) => match[1]);
  const names = new Set(uses.some(({ name }) => name === "RegExp") ? [...named, ...COMMON] : named);
  if (names.size === 0) return null;
  const texts = allCodePoints();
  /** @type {Record<string, string>} */
  const properties = {};
  for (const name of names) {
    try {
      properties[name] = rangesOf(new RegExp(`\\p{${name}}+`, "gu"), texts);
    } catch {
      // It is no property, so it was not in a pattern or will be refused there.
    }
  }
  return properties;
}
