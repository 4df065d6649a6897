// `util.styleText`. As in Node, text for a stream that is no terminal stays plain.

import { invalidType, invalidValue } from "../errors.ts";
import { inspect } from "../inspect.ts";
import { env } from "../process.ts";

interface Options {
  validateStream?: boolean;
  stream?: { isTTY?: boolean };
}

function hasColours(stream: Options["stream"]): boolean {
  if (env.FORCE_COLOR === undefined) return stream?.isTTY === true;
  return ["", "1", "2", "3", "true"].includes(env.FORCE_COLOR);
}

export function styleText(format: string | string[], text: string, options: Options = {}): string {
  if (typeof text !== "string") throw invalidType('The "text" argument must be of type string');
  let opening = "";
  let closing = "";
  for (const name of [format].flat()) {
    const codes = inspect.colors[name];
    if (!codes) throw invalidValue(`The argument 'format' must name a style. Received '${name}'`);
    opening += `\x1b[${codes[0]}m`;
    closing = `\x1b[${codes[1]}m${closing}`;
  }
  const isStyled = options.validateStream === false || hasColours(options.stream);
  return isStyled ? opening + text + closing : text;
}
