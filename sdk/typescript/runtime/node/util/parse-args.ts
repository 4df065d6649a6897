// `util.parseArgs`.

import { coded, invalidType, invalidValue } from "../errors.ts";
import process from "../process.ts";

type Value = string | boolean;
type Options = Record<string, { type: string; short?: string; multiple?: boolean; default?: Value | Value[] }>;

interface Config {
  args?: string[];
  options?: Options;
  strict?: boolean;
  allowPositionals?: boolean;
  allowNegative?: boolean;
  tokens?: boolean;
}

type OptionToken = {
  kind: "option";
  name: string;
  rawName: string;
  index: number;
  value?: string;
  inlineValue?: boolean;
};
type Token =
  OptionToken | { kind: "positional"; index: number; value: string } | { kind: "option-terminator"; index: number };

const failure = (message: string, code: string): Error => coded(new TypeError(message), `ERR_PARSE_ARGS_${code}`);

const typeOf = (options: Options, name: string): string | undefined =>
  Object.hasOwn(options, name) ? options[name].type : undefined;

function optionToken(name: string, rawName: string, index: number, value?: string): OptionToken {
  return { kind: "option", name, rawName, index, value, inlineValue: value === undefined ? undefined : true };
}

function longOption(argument: string, index: number): OptionToken {
  const equals = argument.indexOf("=", 3);
  if (equals < 0) return optionToken(argument.slice(2), argument, index);
  return optionToken(argument.slice(2, equals), argument.slice(0, equals), index, argument.slice(equals + 1));
}

/** In `-abc`, the first letter that takes a value takes the letters after it. */
function shortOptions(argument: string, index: number, options: Options): OptionToken[] {
  const tokens: OptionToken[] = [];
  for (let at = 1; at < argument.length; at++) {
    const letter = argument[at];
    const name = Object.keys(options).find((key) => options[key].short === letter) ?? letter;
    const rest = argument.slice(at + 1);
    if (rest && typeOf(options, name) === "string") return [...tokens, optionToken(name, `-${letter}`, index, rest)];
    tokens.push(optionToken(name, `-${letter}`, index));
  }
  return tokens;
}

function tokenize(args: string[], options: Options): Token[] {
  const tokens: Token[] = [];
  let isTerminated = false;
  for (let index = 0; index < args.length; index++) {
    const argument = args[index];
    if (isTerminated || !/^-./s.test(argument)) {
      tokens.push({ kind: "positional", index, value: argument });
    } else if (argument === "--") {
      tokens.push({ kind: "option-terminator", index });
      isTerminated = true;
    } else {
      const found = argument.startsWith("--") ? [longOption(argument, index)] : shortOptions(argument, index, options);
      const last = found[found.length - 1];
      if (typeOf(options, last.name) === "string" && last.value === undefined && index + 1 < args.length) {
        index++;
        last.value = args[index];
        last.inlineValue = false;
      }
      tokens.push(...found);
    }
  }
  return tokens;
}

function checkOptions(options: Options): void {
  for (const [name, { type, short }] of Object.entries(options)) {
    if (type !== "string" && type !== "boolean")
      throw invalidType(`The "options.${name}.type" property must be ('string|boolean')`);
    if (short !== undefined && short.length !== 1)
      throw invalidValue(`The property 'options.${name}.short' must be a single character`);
  }
}

function checkUse({ name, rawName, value, inlineValue }: OptionToken, options: Options, allowNegative: boolean): void {
  const isNegation = allowNegative && name.startsWith("no-") && typeOf(options, name.slice(3)) === "boolean";
  const type = typeOf(options, name) ?? (isNegation ? "boolean" : undefined);
  if (!type) throw failure(`Unknown option '${rawName}'`, "UNKNOWN_OPTION");
  if (type === "boolean" && value !== undefined)
    throw failure(`Option '--${name}' does not take an argument`, "INVALID_OPTION_VALUE");
  if (type === "string" && value === undefined)
    throw failure(`Option '--${name} <value>' argument missing`, "INVALID_OPTION_VALUE");
  if (!inlineValue && /^-./s.test(value ?? ""))
    throw failure(`Option '${rawName}' argument is ambiguous; write '--${name}=${value}'`, "INVALID_OPTION_VALUE");
}

export function parseArgs(config: Config = {}): { values: object; positionals: string[]; tokens?: Token[] } {
  const { args = process.argv.slice(2), options = {}, strict = true } = config;
  const { allowPositionals = !strict, allowNegative = false } = config;
  checkOptions(options);
  const tokens = tokenize(args, options);
  const values: Record<string, Value | Value[]> = Object.create(null);
  const positionals: string[] = [];

  for (const token of tokens) {
    if (token.kind === "positional") {
      if (!allowPositionals) {
        const message = `Unexpected argument '${token.value}'. This command does not take positional arguments`;
        throw failure(message, "UNEXPECTED_POSITIONAL");
      }
      positionals.push(token.value);
    }
    if (token.kind !== "option") continue;
    if (strict) checkUse(token, options, allowNegative);
    if (token.name === "__proto__") continue;
    const isNegated = allowNegative && token.name.startsWith("no-") && token.value === undefined;
    if (isNegated) token.name = token.name.slice(3);
    const value = token.value ?? !isNegated;
    const earlier = (values[token.name] ?? []) as Value[];
    values[token.name] = options[token.name]?.multiple ? [...earlier, value] : value;
  }
  for (const [name, option] of Object.entries(options)) {
    if (option.default !== undefined) values[name] ??= option.default;
  }
  return config.tokens ? { values, positionals, tokens } : { values, positionals };
}
