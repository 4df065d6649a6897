// node:worker_threads as the main thread sees it. No other thread can be started.

import { MessageChannel, MessagePort } from "../web/messages.ts";

export default { isMainThread: true, MessageChannel, MessagePort, parentPort: null, threadId: 0, workerData: null };
