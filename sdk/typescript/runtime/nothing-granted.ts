// What the survey gets in place of WASI and the host's interface.

declare const toolcellEnvironment: [string, string][];

function refuse(): never {
  throw new Error(
    "files, commands and memory cannot be used while a tool is built; move this into the handler, or import the file",
  );
}

export const getEnvironment = () => toolcellEnvironment;
export const config = () => "{}";
export const getMemory = () => "{}";
export const progress = () => {};
export { refuse as getDirectories, refuse as runCommand, refuse as setMemory };
