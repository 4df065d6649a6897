// node:url. The older functions are Node's own code, from unenv.

import { domainToASCII, domainToUnicode, format, parse, resolve, Url, urlToHttpOptions } from "unenv/node/url";
import { fileURLToPath, pathToFileURL } from "./fs/urls.ts";

export const { URL, URLSearchParams } = globalThis;
export { domainToASCII, domainToUnicode, fileURLToPath, format, parse, pathToFileURL, resolve, Url, urlToHttpOptions };

export default {
  domainToASCII,
  domainToUnicode,
  fileURLToPath,
  format,
  parse,
  pathToFileURL,
  resolve,
  URL,
  URLSearchParams,
  Url,
  urlToHttpOptions,
};
