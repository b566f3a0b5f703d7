import { text } from "node:stream/consumers";
import type { Spec } from "../../contracts/spec/spec.ts";
import { analyse } from "./analyse.ts";
import { startZ3 } from "./z3.ts";

// A signal to the App's whole process group would look like a crash. The App ends this process.
for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => {});

const parent = process.ppid;
const { spec, megabytes }: { spec: Spec; megabytes: number } = JSON.parse(
  await text(process.stdin),
);
const z3 = await startZ3(megabytes, () => {
  if (process.ppid !== parent) process.exit(1);
});

// Each is sent at once, so that it outlives a kill.
for (const finding of analyse(z3, spec))
  await new Promise((sent) => process.send?.(finding, undefined, undefined, sent));
process.exit(0);
