import { ERRNOS } from "./fs/errors.ts";
import { constants } from "./fs/flags.ts";

export default { ...ERRNOS, ...constants };
