// What nobody caught goes to the process's listeners, as in Node, or else fails the call.

import EventEmitter from "events/events.js";

/** Becomes `process`. */
export const processEvents = new EventEmitter();

let crash: (error: unknown) => void;
let nextCrash: Promise<never>;
let isExpected = (_error: unknown): boolean => false;

function awaitCrash(): void {
  nextCrash = new Promise<never>((_, reject) => {
    crash = (error) => {
      if (isExpected(error)) return;
      reject(error);
      awaitCrash();
    };
  });
  // A synchronous call does not wait on it, and it must not count as unhandled itself.
  nextCrash.catch(() => {});
}
awaitCrash();

/** Rejects with the next such error. */
export const crashed = (): Promise<never> => nextCrash;

/** Errors that pass this test end nothing. */
export function ignoreUncaught(test: (error: unknown) => boolean): void {
  isExpected = test;
}

function report(event: string, ...args: unknown[]): boolean {
  try {
    return processEvents.emit(event, ...args);
  } catch (error) {
    crash(error);
    return true;
  }
}

export function reportException(error: unknown, origin = "uncaughtException"): void {
  if (!report("uncaughtException", error, origin)) crash(error);
}

export function reportRejections(promises: Promise<unknown>[]): void {
  for (const promise of promises) {
    promise.catch((reason) => {
      if (!report("unhandledRejection", reason, promise)) reportException(reason, "unhandledRejection");
    });
  }
}
