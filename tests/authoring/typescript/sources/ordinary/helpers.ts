import { readFile } from "node:fs/promises";

export function explode(): never {
  throw new RangeError("out of range");
}

export const read = (path: string) => readFile(path, "utf8");
export const download = async (url: string) => (await fetch(url)).text();

export const words = (text: string) => text.match(/[\p{L}\p{N}]+/gu);
export const withoutLetters = (text: string) => text.replace(/[^\P{L}]/gu, "");
export const matches = (pattern: string, text: string) => new RegExp(pattern, "u").test(text);

export function wrap(): void {
  try {
    explode();
  } catch (cause) {
    throw new Error("could not measure", { cause });
  }
}

export function measure(): void {
  wrap();
}
