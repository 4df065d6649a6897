// node:perf_hooks: the clock, marks and measures. Nothing can be observed.

import { PerformanceEntry, timedPerformance as performance } from "../web/user-timing.ts";

export { PerformanceEntry, performance };
export default { PerformanceEntry, performance };
