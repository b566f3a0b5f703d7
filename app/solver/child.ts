import type { Spec } from "../../contracts/spec/spec.ts";
import { analyse } from "./analyse.ts";
import { answer, endIfOrphaned } from "./answering.ts";
import { startZ3 } from "./z3.ts";

await answer(async ({ spec, megabytes }: { spec: Spec; megabytes: number }) =>
  analyse(await startZ3(megabytes, endIfOrphaned), spec),
);
