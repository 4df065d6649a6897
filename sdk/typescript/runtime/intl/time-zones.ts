// The offsets and names of time zones. builder/time-zones.mjs makes the data.

import zonesJson from "data:time-zones";

export interface Zones {
  /** In moment-timezone's packed format. */
  packed: string[];
  /** By each of its names in lower case, a zone's canonical name and its place in `packed`. */
  byName: Record<string, { name: string; index: number }>;
}

export interface ZoneNames {
  /** A zone's offset in January and in July, and by style its name for each. */
  byZone: Record<string, { offsets: number[]; names: Record<string, string[]> }>;
  /** A sample of each form of an offset, such as `GMT+5:30`. */
  short: Record<string, string>;
  long: Record<string, string>;
}

const ZONES: Zones = JSON.parse(zonesJson);
const BASE_60 = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWX";

/** Reads minutes in base 60, whose one digit after the point counts seconds. */
function toSeconds(minutes: string): number {
  const [whole, fraction = "0"] = minutes.replace("-", "").split(".");
  let seconds = 0;
  for (const digit of whole + fraction[0]) seconds = seconds * 60 + BASE_60.indexOf(digit);
  return minutes.startsWith("-") ? -seconds : seconds;
}

function offsetText(forms: Record<string, string>, offset: number): string {
  if (offset === 0) return forms.zero;
  const size = Math.abs(offset);
  const hours = Math.floor(size / 3600);
  const rest = [Math.floor(size / 60) % 60];
  if (size % 60 > 0) rest.push(size % 60);
  const sample = forms[`${offset > 0 ? "+" : "-"}${size % 3600 > 0 ? "minutes" : "hours"}`];
  return sample.replace(/(\d+)(?:(\D)\d+)?/, (_, sampleHours: string, separator?: string) => {
    const tail = separator ? rest.map((value) => separator + String(value).padStart(2, "0")) : [];
    return String(hours).padStart(sampleHours.length, "0") + tail.join("");
  });
}

export class TimeZone {
  static readonly #known = new Map<string, TimeZone>();

  readonly name: string;
  /** For each period, its offset in seconds. */
  readonly #offsets: number[];
  /** For each period but the last, its length in base 60. The first counts from 1970. */
  readonly #lengths: string[];
  /** When each period ends. Most zones have hundreds, so this grows as later times are asked for. */
  readonly #ends: number[] = [];

  constructor(name: string, packed: string) {
    const [, , offsets, periods, lengths] = packed.split("|");
    // The format counts westwards.
    const choices = offsets.split(" ").map((minutes) => -toSeconds(minutes));
    this.name = name;
    this.#offsets = Array.from(periods, (digit) => choices[BASE_60.indexOf(digit)]);
    this.#lengths = lengths ? lengths.split(" ") : [];
  }

  static named(given: string): TimeZone {
    const key = given.toLowerCase();
    if (!Object.hasOwn(ZONES.byName, key)) throw new RangeError(`Invalid time zone specified: ${given}`);
    const { name, index } = ZONES.byName[key];
    const zone = TimeZone.#known.get(name) ?? new TimeZone(name, ZONES.packed[index]);
    TimeZone.#known.set(name, zone);
    return zone;
  }

  /** How many seconds the zone is ahead of UTC. */
  offsetAt(time: number): number {
    const ends = this.#ends;
    while (ends.length < this.#lengths.length && (ends.at(-1) ?? time) <= time)
      ends.push((ends.at(-1) ?? 0) + toSeconds(this.#lengths[ends.length]) * 1000);
    let period = ends.length;
    while (period > 0 && ends[period - 1] > time) period--;
    return this.#offsets[period];
  }

  /** Today's name for the offset at `time`, or else the offset itself. As in ICU, names start in 1970. */
  nameAt(time: number, style: string, names: ZoneNames): string {
    const offset = this.offsetAt(time);
    const known = time >= 0 || this.name === "UTC" ? names.byZone[this.name] : undefined;
    const name = known?.names[style]?.[known.offsets.indexOf(offset)];
    return name ?? offsetText(style.startsWith("long") ? names.long : names.short, offset);
  }
}
