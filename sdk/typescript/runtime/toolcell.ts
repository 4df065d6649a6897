// What authors import as "toolcell". `types/toolcell.d.ts` documents it.

export { audio, image, resource, text } from "./content.ts";
export { Failure } from "./failure.ts";
export { config, memory, progress, runCommand, setMemory } from "./host.ts";
export { workspacePath } from "./workspace.ts";
