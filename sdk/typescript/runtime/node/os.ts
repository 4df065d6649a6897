export const EOL = "\n";
export const tmpdir = (): string => "/.toolcell-tmp";
export const platform = (): string => "wasi";
export const arch = (): string => "wasm32";

export * as default from "./os.ts";
