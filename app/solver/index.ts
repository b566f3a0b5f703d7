import pLimit from "p-limit";
import { specFinding, type SpecFinding } from "../../contracts/spec/finding.ts";
import type { Spec } from "../../contracts/spec/spec.ts";
import { count } from "../../contracts/text.ts";
import { failureOf, runApart } from "./apart.ts";
import { arrange, unfinished } from "./findings.ts";

interface Limits {
  seconds: number;
  /** For Z3's own memory. */
  megabytes: number;
}

const LIMITS: Limits = { seconds: 60, megabytes: 512 };

/** One at a time, so that however many specs wait, they take one core and one share of memory. */
const inTurn = pLimit(1);

/**
 * Checks a well-formed spec in a process of its own. A check that cannot finish adds an `unknown`
 * finding to those it has made. Only `signal` makes this reject.
 */
export function solveSpec(
  spec: Spec,
  { signal, ...limits }: Partial<Limits> & { signal?: AbortSignal } = {},
): Promise<SpecFinding[]> {
  return inTurn(async () => {
    const { seconds, megabytes } = { ...LIMITS, ...limits };
    const program = import.meta.resolve("#solver");
    const ended = await runApart(program, { spec, megabytes }, seconds, signal);
    const { ipcOutput, failed, timedOut, stderr } = ended;

    const findings = ipcOutput.map((message) => specFinding.parse(message));
    if (timedOut) findings.push(unfinished(`took more than ${count(seconds, "second")}`));
    else if (failed && /out of memory|\bOOM\b/i.test(stderr))
      findings.push(unfinished(`needed more than ${megabytes} MB of memory`));
    else if (failed) findings.push(unfinished(`crashed (${failureOf(ended)})`));
    return arrange(findings, spec);
  });
}
