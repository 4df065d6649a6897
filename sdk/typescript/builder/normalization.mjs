// The tables behind `normalize`, taken from Node's own, since the engine has none.

/** Every assigned character up to `end`, but for Hangul syllables, which are computed. */
export function assignedCharacters(end = 0x30000) {
  const characters = [];
  for (let code = 0; code < end; code++) {
    const character = String.fromCodePoint(code);
    if (/[^\p{Cn}\p{Cs}\p{Co}\uac00-\ud7a3]/u.test(character)) characters.push(character);
  }
  return characters;
}

/**
 * Whether normalising moves `second` in front of `first`.
 * @param {string} first
 * @param {string} second
 */
const swaps = (first, second) => (first + second).normalize("NFD") !== first + second;

/**
 * Numbers the combining classes in their order, which is all that the algorithm needs.
 * @param {string[]} undecomposed
 */
function combiningClasses(undecomposed) {
  // These two marks have the lowest and the highest class.
  const marks = undecomposed.filter((mark) => swaps(mark, "\u0334") || swaps("\u0345", mark));
  marks.sort((a, b) => Number(swaps(a, b)) - Number(swaps(b, a)));
  /** @type {Record<string, number>} */
  const classes = {};
  let rank = 1;
  for (const [index, mark] of marks.entries()) {
    if (index > 0 && swaps(mark, marks[index - 1])) rank++;
    classes[mark] = rank;
  }
  return classes;
}

/**
 * The two characters that `composite` is composed of.
 * @param {string} composite
 */
function pairOf(composite) {
  const parts = [...composite.normalize("NFD")];
  for (let split = parts.length - 1; split > 0; split--) {
    const pair = [parts.slice(0, split), parts.slice(split)].map((half) => half.join("").normalize("NFC"));
    if (pair.every((half) => [...half].length === 1)) return pair.join("");
  }
  throw new Error(`${composite} has no pair`);
}

/** @returns {import("../runtime/text/normalize.ts").Tables} */
export function normalizationTables() {
  /** @type {Record<"canonical" | "compatible" | "composites", Record<string, string>>} */
  const tables = { canonical: {}, compatible: {}, composites: {} };
  const undecomposed = [];
  for (const character of assignedCharacters()) {
    const canonical = character.normalize("NFD");
    const compatible = character.normalize("NFKD");
    if (compatible !== canonical) tables.compatible[character] = compatible;
    if (canonical === character) {
      undecomposed.push(character);
      continue;
    }
    tables.canonical[character] = canonical;
    if (character.normalize("NFC") === character) tables.composites[pairOf(character)] = character;
  }
  return { ...tables, classes: combiningClasses(undecomposed) };
}
