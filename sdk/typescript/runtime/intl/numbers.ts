import loadNumbers from "data:formatjs/numberformat";
import loadPlurals from "data:formatjs/pluralrules";
import { NumberFormat } from "@formatjs/intl-numberformat";
import { PluralRules } from "@formatjs/intl-pluralrules";
import { setMethod } from "../text/absent.ts";
import { installFormat, type Locales, reusing } from "./base.ts";

installFormat("PluralRules", PluralRules);
loadPlurals();
installFormat("NumberFormat", NumberFormat);
loadNumbers();

const formatFor = reusing((locales, options?: Intl.NumberFormatOptions) => new Intl.NumberFormat(locales, options));

function format(this: number | bigint, locales: Locales, options?: Intl.NumberFormatOptions): string {
  return formatFor(locales, options).format(this.valueOf());
}

setMethod(Number.prototype, "toLocaleString", format);
setMethod(BigInt.prototype, "toLocaleString", format);
