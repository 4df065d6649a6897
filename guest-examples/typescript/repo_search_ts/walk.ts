import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { relative } from "node:path";
import ignore, { type Ignore } from "ignore";

/** The `.gitignore` of the folder `prefix`, which is empty or ends in a slash. */
interface Rules {
  prefix: string;
  patterns: Ignore;
}

const matcher = (patterns: string): Ignore => ignore({ ignorecase: false, allowRelativePaths: true }).add(patterns);

function rulesIn(prefix: string): Rules[] {
  const file = `${prefix}.gitignore`;
  return existsSync(file) ? [{ prefix, patterns: matcher(readFileSync(file, "utf8")) }] : [];
}

/** The innermost `.gitignore` with an opinion decides. */
function isIgnored(path: string, rules: Rules[]): boolean {
  for (const { prefix, patterns } of rules.toReversed()) {
    const { ignored, unignored } = patterns.test(path.slice(prefix.length));
    if (ignored || unignored) return ignored;
  }
  return false;
}

function* filesIn(prefix: string, outer: Rules[]): Generator<string> {
  const rules = [...outer, ...rulesIn(prefix)];
  for (const entry of readdirSync(prefix || ".", { withFileTypes: true })) {
    const path = prefix + entry.name;
    if (entry.isFile() && !isIgnored(path, rules)) yield path;
    if (entry.isDirectory() && entry.name !== ".git" && !isIgnored(`${path}/`, rules))
      yield* filesIn(`${path}/`, rules);
  }
}

/** Yields the files at or below `start` in name order, relative to the workspace. */
export function* walk(start: string, glob?: string): Generator<string> {
  const isFolder = statSync(start).isDirectory();
  const path = relative(".", start);
  if (!isFolder) return yield path;

  let prefix = "";
  const outer: Rules[] = [];
  for (const step of path.split("/").filter(Boolean)) {
    outer.push(...rulesIn(prefix));
    prefix += `${step}/`;
  }
  const wanted = glob ? matcher(glob) : undefined;
  for (const file of filesIn(prefix, outer)) {
    if (!wanted || wanted.ignores(file)) yield file;
  }
}
