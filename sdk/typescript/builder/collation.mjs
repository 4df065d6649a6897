// The order behind `localeCompare`, learned by sorting every character with Node's own collator.

import { assignedCharacters } from "./normalization.mjs";

const byLetter = new Intl.Collator("en", { sensitivity: "base" }).compare;
const byAccent = new Intl.Collator("en", { sensitivity: "accent" }).compare;
const byVariant = new Intl.Collator("en").compare;

/** Letters that sort as several, though Unicode does not decompose them. */
const LIGATURES = { ß: "s\u0360s", ẞ: "S\u0360S", æ: "a\u0360e", Æ: "A\u0360E", œ: "o\u0360e", Œ: "O\u0360E" };

/**
 * The characters that `character` sorts as, if they are not itself.
 * @param {string} character
 */
function expansionOf(character) {
  if (character in LIGATURES) return Object(LIGATURES)[character];
  const parts = character.normalize("NFKD");
  // The joiner keeps the parts from counting as one letter again, as those of й would.
  const apart = [...parts].join("\u034f");
  return apart !== parts && byLetter(apart, character) === 0 ? parts : undefined;
}

/** @returns {import("../runtime/intl/collator.ts").Table} */
export function collationTable() {
  /** @type {Record<string, string>} */
  const expansions = {};
  const singles = [];
  // Ideographs are left to their code points, which follow their radicals.
  for (const character of assignedCharacters(0x20000).filter((one) => !/\p{Unified_Ideograph}/u.test(one))) {
    const expansion = expansionOf(character);
    if (expansion) expansions[character] = expansion;
    else singles.push(character);
  }
  singles.sort(byVariant);
  let steps = "";
  let previous = "";
  for (const character of singles) {
    const level = [byLetter, byAccent, byVariant].findIndex((compare) => compare(previous, character) !== 0);
    steps += level + 1;
    previous = character;
  }
  return { order: singles.join(""), steps, expansions: JSON.stringify(expansions) };
}

/**
 * Those of `tags` that have an alphabet of their own, such as Swedish.
 * @param {string[]} tags
 */
export function tailoredLocales(tags) {
  const letters = assignedCharacters(0x3100).filter((character) => /\p{L}/u.test(character));
  const pairs = ["aa", "ch", "cs", "cz", "dz", "ll", "lz", "ng", "nz", "一", "阿"];
  const sample = [...letters, ...pairs].sort(byVariant);
  const order = sample.join();
  return tags.filter((tag) => sample.toSorted(new Intl.Collator(tag).compare).join() !== order);
}
