// Mends what the engine says of the time.

import { setMethod } from "./absent.ts";

export function repairDates(): void {
  for (const name of ["toString", "toTimeString"] as const) {
    const original = Date.prototype[name];
    setMethod(Date.prototype, name, function (this: Date): string {
      return original.call(this).replace("(UTC)", "(Coordinated Universal Time)");
    });
  }
  // The engine's own is not counted from 1970.
  Object.defineProperty(performance, "timeOrigin", { get: () => Date.now() - performance.now(), configurable: true });
}
