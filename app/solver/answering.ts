import { json } from "node:stream/consumers";

const parent = process.ppid;

export function endIfOrphaned(): void {
  if (process.ppid !== parent) process.exit(1);
}

/** The whole life of a program that `runApart` has started. */
export async function answer<Input>(
  work: (input: Input) => Iterable<object> | Promise<Iterable<object>>,
): Promise<never> {
  // A signal to the App's whole process group would look like a crash. The App ends this process.
  for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => {});
  // Each is sent at once, so that it outlives a kill.
  for (const message of await work((await json(process.stdin)) as Input)) {
    endIfOrphaned();
    await new Promise((sent) => process.send?.(message, undefined, undefined, sent));
  }
  return process.exit(0);
}
