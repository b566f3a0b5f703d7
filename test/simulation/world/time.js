import crypto from "node:crypto";
import { syncBuiltinESMExports } from "node:module";
import FakeTimers from "@sinonjs/fake-timers";
import { LeanResponse } from "./http.js";

export const SECOND = 1000;
export const MINUTE = 60 * SECOND;
export const HOUR = 60 * MINUTE;
export const START = Date.UTC(2030, 0, 7, 9);

const realImmediate = setImmediate;
const keys = new Map();
const importAnew = crypto.subtle.importKey.bind(crypto.subtle);
/** There is one pair of keys, and reading either takes milliseconds. */
const importKey = (format, ...rest) =>
  keys.get(format) ?? keys.set(format, importAnew(format, ...rest)).get(format);

export function sleep(ms) {
  return new Promise((resolve) => setTimeout(resolve, ms));
}

/**
 * Takes over all that would make two runs differ: the clock, randomness, and work on other threads.
 * That holds for the whole process until `stop`, so one simulation runs at a time.
 */
export function simulateTime(chance) {
  const clock = FakeTimers.install({
    now: START,
    toFake:
      "Date performance setTimeout clearTimeout setInterval clearInterval setImmediate clearImmediate".split(
        " ",
      ),
  });
  const randomBytes = (size) =>
    Buffer.from(Array.from({ length: size }, () => chance.between(0, 255)));
  let uuids = 0;
  const restore = [
    replace(Math, { random: () => chance.next() }),
    replace(crypto, {
      randomBytes,
      randomUUID: () => `00000000-0000-4000-8000-${String((uuids += 1)).padStart(12, "0")}`,
    }),
    // Signatures are made and checked on the thread pool.
    replace(crypto.subtle, {
      importKey,
      sign: async () => new ArrayBuffer(8),
      verify: async () => true,
    }),

    replace(globalThis, { Response: LeanResponse }),
  ];
  syncBuiltinESMExports();

  /** Lets time pass until `isOver` holds, and returns false if `limitMs` passes first. */
  async function until(isOver, limitMs = 24 * HOUR) {
    const end = clock.now + limitMs;
    const alarm = setTimeout(() => {}, limitMs);
    for (;;) {
      await new Promise(realImmediate);
      if (isOver() || clock.now >= end) break;
      clock.next();
    }
    clearTimeout(alarm);
    return Boolean(isOver());
  }

  return {
    until,
    pass: (ms) => until(() => false, ms),
    /** Lets time pass until a promise settles. */
    async during(promise) {
      let settled = false;
      const watched = promise.finally(() => (settled = true));
      watched.catch(() => {});
      if (!(await until(() => settled))) throw new Error("It never finished.");
      return watched;
    },
    stop() {
      clock.uninstall();
      restore.forEach((undo) => undo());
      syncBuiltinESMExports();
    },
  };
}

function replace(owner, members) {
  const before = Object.fromEntries(Object.keys(members).map((name) => [name, owner[name]]));
  Object.assign(owner, members);
  return () => Object.assign(owner, before);
}
