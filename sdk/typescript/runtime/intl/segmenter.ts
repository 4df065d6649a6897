import { Segmenter } from "@formatjs/intl-segmenter";
import { setMethod } from "../text/absent.ts";

setMethod(Intl, "Segmenter", Segmenter);
