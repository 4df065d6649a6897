// The engine has no Unicode tables. The builder turns literals with `\p{…}` into constructor calls
// and supplies the ranges, which are spelled out here.

/** The complement of ranges that are written as `\u{a}-\u{b}`. */
function invert(ranges: string): string {
  let from = 0;
  let gaps = "";
  const addGap = (to: number) => {
    if (from <= to) gaps += `\\u{${from.toString(16)}}-\\u{${to.toString(16)}}`;
  };
  for (const [, first, last] of ranges.matchAll(/\\u\{(\w+)\}-\\u\{(\w+)\}/g)) {
    addGap(Number.parseInt(first, 16) - 1);
    from = Number.parseInt(last, 16) + 1;
  }
  addGap(0x10ffff);
  return gaps;
}

function expand(pattern: string, nests: boolean, properties: Record<string, string>): string {
  let depth = 0;
  return pattern.replace(/\\([pP])\{([^}]*)\}|\\[\s\S]|[[\]]/g, (token, letter?: string, name = "") => {
    if (token === "[") depth = nests ? depth + 1 : 1;
    if (token === "]") depth = Math.max(0, depth - 1);
    if (!letter) return token;
    if (!Object.hasOwn(properties, name)) {
      throw new SyntaxError(`\\p{${name}} is neither a common Unicode property nor named in the tool's source`);
    }
    const ranges = properties[name];
    if (depth === 0 || nests) return letter === "p" ? `[${ranges}]` : `[^${ranges}]`;
    return letter === "p" ? ranges : invert(ranges);
  });
}

/** A property of strings has no ranges. Packages make such a pattern as they load, so it fails only once it is used. */
function unusable(pattern: unknown, flags: unknown): RegExp | undefined {
  if (typeof pattern !== "string" || !String(flags).includes("v")) return undefined;
  const [property] = /\\p\{(RGI_\w+|Basic_Emoji|Emoji_Keycap_Sequence)\}/.exec(pattern) ?? [];
  if (!property) return undefined;
  const exec = () => {
    throw new SyntaxError(`${property} is not supported`);
  };
  return Object.assign(/(?!)/, { exec });
}

export function installUnicodeProperties(properties: Record<string, string>): void {
  const Native = RegExp;
  const expanded = new Map<string, string>();
  const rewrite = (pattern: unknown, flags: unknown): unknown => {
    if (typeof pattern !== "string" || !/[uv]/.test(String(flags ?? "")) || !/\\p\{/i.test(pattern)) return pattern;
    const key = `${flags}/${pattern}`;
    if (!expanded.has(key)) expanded.set(key, expand(pattern, String(flags).includes("v"), properties));
    return expanded.get(key);
  };
  globalThis.RegExp = new Proxy(Native, {
    apply: (_, self, [pattern, flags]) =>
      unusable(pattern, flags) ?? Reflect.apply(Native, self, [rewrite(pattern, flags), flags]),
    construct: (_, [pattern, flags], target) =>
      unusable(pattern, flags) ??
      Reflect.construct(Native, [rewrite(pattern, flags), flags], target === RegExp ? Native : target),
  });
}
