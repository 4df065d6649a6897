// `String.prototype.normalize`, as in Unicode's annex 15.

import json from "data:normalization";
import { setMethod } from "./absent.ts";

export interface Tables {
  /** Full decompositions. The compatible ones are only those that differ. */
  canonical: Record<string, string>;
  compatible: Record<string, string>;
  /** What two characters compose to. */
  composites: Record<string, string>;
  /** The rank of each combining mark's class. */
  classes: Record<string, number>;
}

const FORMS = ["NFC", "NFD", "NFKC", "NFKD"];

// A Hangul syllable is a leading consonant, a vowel, and perhaps a trailing consonant.
const SYLLABLES = { first: 0xac00, count: 11172 };
const LEADS = { first: 0x1100, count: 19 };
const VOWELS = { first: 0x1161, count: 21 };
const TAILS = { first: 0x11a7, count: 28 };

const { canonical, compatible, composites, classes }: Tables = JSON.parse(json);

function indexIn(block: typeof LEADS, character: string): number {
  const index = character.charCodeAt(0) - block.first;
  return index >= 0 && index < block.count ? index : -1;
}

function partsOf(character: string, isCompatible: boolean): string {
  const syllable = indexIn(SYLLABLES, character);
  if (syllable < 0) return (isCompatible ? compatible[character] : undefined) ?? canonical[character] ?? character;
  const tail = syllable % TAILS.count;
  const rest = (syllable - tail) / TAILS.count;
  const start = String.fromCharCode(
    LEADS.first + Math.floor(rest / VOWELS.count),
    VOWELS.first + (rest % VOWELS.count),
  );
  return tail === 0 ? start : start + String.fromCharCode(TAILS.first + tail);
}

function decompose(text: string, isCompatible: boolean): string[] {
  const parts: string[] = [];
  for (const character of text) {
    for (const part of partsOf(character, isCompatible)) {
      // Marks that follow one another are sorted by class.
      let at = parts.length;
      while (at > 0 && classes[parts[at - 1]] > classes[part]) at--;
      parts.splice(at, 0, part);
    }
  }
  return parts;
}

function compositeOf(first: string, second: string): string | undefined {
  const lead = indexIn(LEADS, first);
  const vowel = indexIn(VOWELS, second);
  if (lead >= 0 && vowel >= 0)
    return String.fromCharCode(SYLLABLES.first + (lead * VOWELS.count + vowel) * TAILS.count);
  const tail = indexIn(TAILS, second);
  if (tail > 0 && indexIn(SYLLABLES, first) % TAILS.count === 0) return String.fromCharCode(first.charCodeAt(0) + tail);
  return composites[first + second];
}

function compose(parts: string[]): string[] {
  const composed: string[] = [];
  let starter = -1;
  for (const part of parts) {
    const last = composed.length - 1;
    const reachesStarter = starter >= 0 && (starter === last || classes[composed[last]] < classes[part]);
    const composite = reachesStarter ? compositeOf(composed[starter], part) : undefined;
    if (composite) {
      composed[starter] = composite;
      continue;
    }
    if (!classes[part]) starter = composed.length;
    composed.push(part);
  }
  return composed;
}

setMethod(String.prototype, "normalize", function normalize(this: string, form = "NFC"): string {
  if (!FORMS.includes(form)) throw new RangeError(`The normalization form should be one of ${FORMS.join(", ")}.`);
  // ASCII never changes, but a mark may belong to the letter before it.
  return String(this).replace(/[ -~]?[\u0080-\uffff]+/g, (run) => {
    const parts = decompose(run, form.includes("K"));
    return (form.endsWith("C") ? compose(parts) : parts).join("");
  });
});
