import loadLists from "data:formatjs/listformat";
import loadRelativeTimes from "data:formatjs/relativetimeformat";
import ListFormat from "@formatjs/intl-listformat";
import RelativeTimeFormat from "@formatjs/intl-relativetimeformat";
import { installFormat } from "./base.ts";

installFormat("ListFormat", ListFormat);
loadLists();
installFormat("RelativeTimeFormat", RelativeTimeFormat);
loadRelativeTimes();
