// What a survey has in place of the world outside, which the engine cannot reach during a build.
// It is imported first, so that the rest of the runtime takes these for the engine's own. Nothing
// that a survey computes is kept, so the values need not be real.

/** After this many promise jobs the code is taken to be waiting, for a timer or for nothing. */
const TURNS_UNTIL_IDLE = 2000;
const MAX_TIMERS_FIRED = 200;

interface Timer {
  id: number;
  due: number;
  fire: () => void;
}

const say = console.log.bind(console);
let pending: Timer[] = [];
let lastId = 0;
let now = 0;
let seed = 1;

function random(): number {
  seed = (seed * 48271) % 0x7fffffff;
  return seed / 0x7fffffff;
}

function getRandomValues<T extends ArrayBufferView>(view: T): T {
  const bytes = new Uint8Array(view.buffer, view.byteOffset, view.byteLength);
  for (let at = 0; at < bytes.length; at++) bytes[at] = random() * 256;
  return view;
}

function schedule(fire: () => void, delay = 0): number {
  pending.push({ id: ++lastId, due: now + delay, fire });
  return lastId;
}

Math.random = random;
performance.now = () => now;
Object.defineProperty(performance, "timeOrigin", { get: () => Date.now() });
AbortSignal.timeout = () => new AbortController().signal;
Object.assign(crypto, {
  getRandomValues,
  randomUUID: () =>
    "00000000-0000-4000-8000-xxxxxxxxxxxx".replaceAll("x", () => Math.floor(random() * 16).toString(16)),
});
Object.assign(globalThis, {
  setTimeout: schedule,
  // It fires once, which shows all that it touches.
  setInterval: schedule,
  clearTimeout(id: number) {
    pending = pending.filter((timer) => timer.id !== id);
  },
  fetch: () => Promise.reject(new Error("the network cannot be used while a tool is built")),
});
for (const method of ["log", "info", "warn", "error", "debug", "trace"] as const) console[method] = () => {};

/** Lets `work` go as far as it can, with the clock jumping from timer to timer. Returns whether it ended. */
export async function runUntilIdle(work: Promise<unknown>): Promise<boolean> {
  let hasEnded = false;
  const end = () => {
    hasEnded = true;
  };
  work.then(end, end);
  for (let fired = 0; fired < MAX_TIMERS_FIRED; fired++) {
    for (let turn = 0; turn < TURNS_UNTIL_IDLE && !hasEnded; turn++) await undefined;
    const next = pending.sort((a, b) => a.due - b.due)[0];
    if (hasEnded) break;
    if (!next) continue;
    pending.shift();
    now = next.due;
    next.fire();
  }
  return hasEnded;
}

/** Hands the result of `work` to builder/wizer.mjs, and then fails, so that no snapshot is written. */
export async function answer(work: () => Promise<unknown>): Promise<never> {
  const result = work();
  const stuck = { message: "its top-level code never finishes; move the work into the handler" };
  const found = (await runUntilIdle(result)) ? await result : { error: stuck, touched: { module: [], tools: [] } };
  say(`\ntoolcell-answer ${JSON.stringify(found)}`);
  throw new Error("the survey has ended");
}
