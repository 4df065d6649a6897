// What the survey gets in place of WASI and the host's interface.

import { facts } from "./facts.ts";

function refuse(): never {
  throw new Error(
    "files, commands and memory cannot be used while a tool is built; move this into the handler, or import the file",
  );
}

export const getEnvironment = () => facts.environment ?? [];
export const config = () => "{}";
export const getMemory = () => "{}";
export const progress = () => {};
export const endStartUp = () => {};
export { refuse as getDirectories, refuse as getMode, refuse as runCommand, refuse as setMode, refuse as setMemory };
