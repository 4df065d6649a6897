// The queue of `process.nextTick`. Node runs it right after a timer's callback, and otherwise once no
// promise job is left. The engine does not tell when that is, so the queue lets a number of turns pass.

const WAITING_TURNS = 20;

const { queueMicrotask } = globalThis;

let ticks: (() => void)[] = [];
let turnsLeft = 0;

export const hasTicks = (): boolean => ticks.length > 0;

export function runTicks(): void {
  while (ticks.length > 0) {
    const due = ticks;
    ticks = [];
    for (const tick of due) tick();
  }
}

function passTurn(): void {
  if (turnsLeft > 1) {
    turnsLeft--;
    queueMicrotask(passTurn);
    return;
  }
  runTicks();
  turnsLeft = 0;
}

/** `tick` must not throw. */
export function addTick(tick: () => void): void {
  ticks.push(tick);
  if (turnsLeft > 0) return;
  turnsLeft = WAITING_TURNS;
  queueMicrotask(passTurn);
}
