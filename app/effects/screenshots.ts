import type { Screenshot } from "../../contracts/qa.ts";
import type { Outcome } from "../flow/effect.ts";
import { createCommit, newFiles } from "../github/commits.ts";
import { readRef } from "../github/refs.ts";
import { move } from "./branches.ts";
import type { Context } from "./context.ts";

/**
 * In a commit with no parent, on no branch: it is in no diff, starts no workflow, and shows to
 * exactly those who can read the repository. Its ref stays, so that the links do.
 */
export async function storeScreenshots(
  context: Context,
  job: string,
  screenshots: readonly Screenshot[] = [],
): Promise<Outcome["screenshots"]> {
  if (screenshots.length === 0) return undefined;
  const ref = `refs/planloom/qa/${job}`;
  const named = screenshots.map((one, at) => ({ ...one, path: `${at + 1}.png` }));
  const stored = await readRef(context.client, ref);
  const commit =
    stored ??
    (await createCommit(context.client, {
      message: `Screenshots of job ${job}`,
      parents: [],
      files: newFiles(
        Object.fromEntries(named.map(({ path, base64 }) => [path, Buffer.from(base64, "base64")])),
      ),
    }));
  if (!stored) await move(context, { ref, from: undefined, to: commit });
  return named.map(({ test, path }) => ({ test, commit, path }));
}
