// The engine's own methods ignore their locale and options. Until a part of the runtime replaces
// them, they fail instead.

const METHODS: [owner: object, name: string][] = [
  [String.prototype, "localeCompare"],
  [Number.prototype, "toLocaleString"],
  [BigInt.prototype, "toLocaleString"],
  [Date.prototype, "toLocaleString"],
  [Date.prototype, "toLocaleDateString"],
  [Date.prototype, "toLocaleTimeString"],
];

export function setMethod(owner: object, name: string, value: unknown): void {
  Object.defineProperty(owner, name, { value, writable: true, configurable: true });
}

/** The languages whose letters change case by rules of their own. */
const OWN_CASES = /^(az|lt|tr)\b/i;

export function refuseAbsentLocales(): void {
  for (const change of ["LowerCase", "UpperCase"] as const) {
    setMethod(String.prototype, `toLocale${change}`, function (this: string, locales: unknown): string {
      if (OWN_CASES.test(String(locales))) throw new RangeError(`the letter case of ${locales} is not supported`);
      return String(this)[`to${change}`]();
    });
  }
  for (const [owner, name] of METHODS) {
    setMethod(owner, name, () => {
      throw new TypeError(`${name} was left out of this tool, since its source does not call it by name`);
    });
  }
}
