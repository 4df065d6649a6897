// Gives `error.stack` the form that it has in Node, with the author's own files and lines.

import { facts } from "./facts.ts";

export interface Positions {
  /** For each line of the bundle that is the author's, its `[column, "file:line:column"]` pairs. */
  lines: Record<number, [number, string][]>;
  /** The lines at which a dependency's code starts. An empty name ends one. */
  packages: [number, string][];
  /** The author's names for the functions that the bundler renamed. */
  names: Record<string, string>;
}

interface Frame {
  name: string;
  place: string;
}

const IN_BUNDLE = /[^\s(]*bundle\.js:(\d+):(\d+)/g;
const IN_PACKAGE = "node_modules/";

let parsed: Positions | undefined;

function positions(): Positions {
  parsed ??= JSON.parse(facts.positions) as Positions;
  return parsed;
}

/** The engine names a function by its path, such as `outer/inner`, and a top level after its file. */
function nameOf(path: string): string {
  if (/<$|\.[cm]?[jt]sx?$/.test(path)) return "";
  const name = path.slice(path.lastIndexOf("/") + 1);
  const { names } = positions();
  return Object.hasOwn(names, name) ? names[name] : name;
}

function placeOf(inBundle: string, line: string, column: string): string {
  const segments = positions().lines[Number(line)];
  if (segments) return (segments.findLast(([start]) => start < Number(column)) ?? segments[0])[1];
  const owner = positions().packages.findLast(([start]) => start <= Number(line))?.[1];
  return owner ? IN_PACKAGE + owner : inBundle;
}

/** Reads the engine's lines, such as `async*outer/inner/<@bundle.js:1:2`. */
function parseFrames(stack: string): Frame[] {
  return [...stack.matchAll(/^(?:async\*)?(.*?)@(bundle\.js.*)$/gm)].map(([, path, place]) => ({
    name: nameOf(path),
    place: place.replace(IN_BUNDLE, placeOf),
  }));
}

const frameText = ({ name, place }: Frame): string => (name ? `${name} (${place})` : place);

/** A frame as V8 passes it to `Error.prepareStackTrace`. */
function callSite(frame: Frame): object {
  const [file, line, column] = frame.place.split(":");
  return {
    getFileName: () => file,
    getLineNumber: () => Number(line) || null,
    getColumnNumber: () => Number(column) || null,
    getFunctionName: () => frame.name || null,
    getMethodName: () => null,
    getTypeName: () => null,
    getThis: () => undefined,
    isEval: () => file.includes(" > "),
    isNative: () => false,
    toString: () => frameText(frame),
  };
}

function format(error: object, engineStack: string): unknown {
  const frames = parseFrames(engineStack);
  if (Error.prepareStackTrace) return Error.prepareStackTrace(error as Error, frames.map(callSite) as never);
  return [Error.prototype.toString.call(error), ...frames.map(frameText)].join("\n    at ");
}

export function installStacks(): void {
  const engineStack = Object.getOwnPropertyDescriptor(Error.prototype, "stack")?.get as () => string;
  const capture = Error.captureStackTrace;
  Object.defineProperty(Error.prototype, "stack", {
    get(this: Error) {
      return format(this, engineStack.call(this));
    },
    set(this: Error, value: unknown) {
      Object.defineProperty(this, "stack", { value, writable: true, configurable: true });
    },
  });
  Error.captureStackTrace = function captureStackTrace(target, above) {
    const holder = { stack: "" };
    capture(holder, above ?? captureStackTrace);
    Object.defineProperty(target, "stack", { value: format(target, holder.stack), writable: true, configurable: true });
  };
}

export interface Trace {
  /** The package that threw, unless the author's code did. */
  dependency?: string;
  /** The author's frames, innermost first. */
  frames: { line: string; place: string }[];
}

export function traceOf(error: unknown): Trace {
  const trace: Trace = { frames: [] };
  if (!(error instanceof Error)) return trace;
  const stack = String(error.stack);
  for (const [line, place] of stack.matchAll(/^ {4}at (?:async )?(?:.*? \()?(.*?)\)?$/gm)) {
    if (place.startsWith(IN_PACKAGE)) {
      if (trace.frames.length === 0) trace.dependency ??= place.slice(IN_PACKAGE.length);
    } else if (/:\d+:\d+$/.test(place) && !/\bbundle\.js\b/.test(place)) {
      // A recursion would repeat its frame a hundred times.
      if (line !== trace.frames.at(-1)?.line) trace.frames.push({ line, place });
    }
  }
  return trace;
}
