// Stands in for `@deepseek-ai/dsh-home-paths`. The home folder is the tool's store.

import { homedir } from "../../node/os.ts";
import { join, resolve } from "../../node/path.ts";
import { env } from "../../node/process.ts";

export const DSH_HOME_DIR_NAME = ".dsh";
export const DEFAULT_DSH_HOME_DISPLAY = "~/.dsh";
export const DSH_HOME_ENV = "DSH_HOME";

export const defaultDshHome = (): string => join(homedir(), DSH_HOME_DIR_NAME);

export function expandHomePath(path: string): string {
  return /^~($|[/\\])/.test(path) ? join(homedir(), path.slice(2)) : path;
}

export function resolveDshHome(configured?: string, variables = env): string {
  const named = variables[DSH_HOME_ENV];
  const fallback = named?.trim() ? named : defaultDshHome();
  return resolve(expandHomePath(configured ?? fallback));
}

export const dshHomePath = (...names: string[]): string => join(resolveDshHome(), ...names);

export function dshHomeDisplay(home: string): string {
  return home === defaultDshHome() ? DEFAULT_DSH_HOME_DISPLAY : `$${DSH_HOME_ENV}`;
}
