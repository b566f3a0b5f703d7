import { createRequire } from "node:module";
import { constants, setPriority } from "node:os";
import { execa } from "execa";
import pLimit from "p-limit";
import { specFinding, type SpecFinding } from "../../contracts/spec/finding.ts";
import type { Spec } from "../../contracts/spec/spec.ts";
import { count } from "../../contracts/text.ts";
import { arrange, unfinished } from "./findings.ts";

const require = createRequire(import.meta.url);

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
    signal?.throwIfAborted();
    const { seconds, megabytes } = { ...LIMITS, ...limits };
    const program = require.resolve("#solver");
    const child = execa(process.execPath, ["--max-old-space-size=256", program], {
      input: JSON.stringify({ spec, megabytes }),
      ipc: true,
      extendEnv: false,
      env: {},
      timeout: seconds * 1000,
      cancelSignal: signal,
      killSignal: "SIGKILL",
      reject: false,
    });
    lowerPriority(child.pid);
    const { ipcOutput, failed, timedOut, stderr, ...end } = await child;
    signal?.throwIfAborted();

    const findings = ipcOutput.map((message) => specFinding.parse(message));
    if (timedOut) findings.push(unfinished(`took more than ${count(seconds, "second")}`));
    else if (failed && /out of memory|\bOOM\b/i.test(stderr))
      findings.push(unfinished(`needed more than ${megabytes} MB of memory`));
    else if (failed)
      findings.push(
        unfinished(`crashed (${end.signal ?? end.code ?? `exit code ${end.exitCode}`})`),
      );
    return arrange(findings, spec);
  });
}

function lowerPriority(pid: number | undefined): void {
  try {
    if (pid) setPriority(pid, constants.priority.PRIORITY_BELOW_NORMAL);
  } catch {
    // The process has ended already, or the App itself runs lower still.
  }
}
