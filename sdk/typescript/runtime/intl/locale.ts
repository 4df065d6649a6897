import { getCanonicalLocales } from "@formatjs/intl-getcanonicallocales";
import { Locale } from "@formatjs/intl-locale";
import { setMethod } from "../text/absent.ts";

setMethod(Intl, "getCanonicalLocales", getCanonicalLocales);
setMethod(Intl, "Locale", Locale);
