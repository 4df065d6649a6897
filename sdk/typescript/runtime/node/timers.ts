import { timers } from "../web/timers.ts";

export const { clearImmediate, clearInterval, clearTimeout, setImmediate, setInterval, setTimeout } = timers;
export default { clearImmediate, clearInterval, clearTimeout, setImmediate, setInterval, setTimeout };
