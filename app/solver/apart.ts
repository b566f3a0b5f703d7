import { constants, setPriority } from "node:os";
import { fileURLToPath } from "node:url";
import { execa, type Result } from "execa";

type Ended = Result<{ ipc: true; reject: false }>;

/**
 * Runs one of the App's own programs with no variables and a low priority. Its messages are kept
 * however it ends. Only `signal` makes this reject.
 */
export async function runApart(
  programUrl: string,
  input: unknown,
  seconds: number,
  signal?: AbortSignal,
): Promise<Ended> {
  signal?.throwIfAborted();
  const child = execa(process.execPath, ["--max-old-space-size=256", fileURLToPath(programUrl)], {
    input: JSON.stringify(input),
    ipc: true,
    extendEnv: false,
    env: {},
    timeout: seconds * 1000,
    cancelSignal: signal,
    killSignal: "SIGKILL",
    reject: false,
  });
  lowerPriority(child.pid);
  const ended = await child;
  signal?.throwIfAborted();
  return ended;
}

export function failureOf({ signal, code, exitCode }: Ended): string {
  return signal ?? code ?? `exit code ${exitCode}`;
}

function lowerPriority(pid: number | undefined): void {
  try {
    if (pid) setPriority(pid, constants.priority.PRIORITY_BELOW_NORMAL);
  } catch {
    // The process has ended already, or the App itself runs lower still.
  }
}
