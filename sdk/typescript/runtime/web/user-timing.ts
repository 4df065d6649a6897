// The marks and measures of `performance`, which the engine lacks.

type Moment = string | number;
type MeasureOptions = { start?: Moment; end?: Moment; duration?: number; detail?: unknown };

export class PerformanceEntry {
  constructor(
    readonly name: string,
    readonly entryType: string,
    readonly startTime: number,
    readonly duration: number,
    readonly detail: unknown = null,
  ) {}

  toJSON(): object {
    return { ...this };
  }
}

let entries: PerformanceEntry[] = [];

function record(entry: PerformanceEntry): PerformanceEntry {
  entries.push(entry);
  return entry;
}

function timeOf(moment: Moment): number {
  if (typeof moment === "number") return moment;
  const found = entries.findLast(({ name, entryType }) => name === moment && entryType === "mark");
  if (!found) throw new DOMException(`The "${moment}" performance mark has not been set`, "SyntaxError");
  return found.startTime;
}

function mark(name: string, options: { startTime?: number; detail?: unknown } = {}): PerformanceEntry {
  return record(new PerformanceEntry(String(name), "mark", options.startTime ?? performance.now(), 0, options.detail));
}

function measure(name: string, from: string | MeasureOptions = {}, to?: string): PerformanceEntry {
  const options: MeasureOptions = typeof from === "string" ? { start: from } : from;
  const { start, end = to, duration, detail } = options;
  let endTime: number;
  if (end !== undefined) endTime = timeOf(end);
  else if (start !== undefined && duration !== undefined) endTime = timeOf(start) + duration;
  else endTime = performance.now();
  const startTime = start === undefined ? endTime - (duration ?? endTime) : timeOf(start);
  return record(new PerformanceEntry(name, "measure", startTime, endTime - startTime, detail));
}

const matches = (entry: PerformanceEntry, name?: string, type?: string): boolean =>
  entry.name === (name ?? entry.name) && entry.entryType === (type ?? entry.entryType);

function find(name?: string, type?: string): PerformanceEntry[] {
  return entries.filter((entry) => matches(entry, name, type)).sort((a, b) => a.startTime - b.startTime);
}

function clear(name: string | undefined, type: string): void {
  entries = entries.filter((entry) => !matches(entry, name, type));
}

export const timedPerformance = Object.assign(performance, {
  mark,
  measure,
  getEntries: () => find(),
  getEntriesByName: find,
  getEntriesByType: (type: string) => find(undefined, type),
  clearMarks: (name?: string) => clear(name, "mark"),
  clearMeasures: (name?: string) => clear(name, "measure"),
});
