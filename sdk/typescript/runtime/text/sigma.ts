// The engine lowers every Σ to σ. At the end of a word it is ς.

import ranges from "data:case-ranges";
import { setMethod } from "./absent.ts";

let finalSigma: RegExp | undefined;

function withFinalSigmas(text: string): string {
  const cased = `[${ranges.cased}]`;
  const ignorable = `[${ranges.ignorable}]*`;
  finalSigma ??= new RegExp(`Σ(?<=${cased}${ignorable}Σ)(?!${ignorable}${cased})`, "gu");
  return text.replace(finalSigma, "ς");
}

export function repairFinalSigma(): void {
  const lower = String.prototype.toLowerCase;
  setMethod(String.prototype, "toLowerCase", function toLowerCase(this: string): string {
    const lowered = lower.call(this);
    return lowered.includes("σ") ? lower.call(withFinalSigmas(String(this))) : lowered;
  });
}
