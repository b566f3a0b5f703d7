import { JOB_FILE, jobRef, packJob } from "../../contracts/job.ts";
import { createCommit, newFiles } from "../github/commits.ts";
import { cancelRun, dispatchRun, findRun } from "../github/runs.ts";
import { loadJob, saveJob } from "../store/jobs.ts";
import { move, removeRef } from "./branches.ts";
import type { Context, Handlers } from "./context.ts";
import { withTests } from "./spec-tests.ts";

/** GitHub takes 65,535 characters across all inputs. */
const INPUT_LIMIT = 65_000;
/** A larger job would hardly fit, and to find that out would hold up the event loop. */
const WORTH_PACKING = 500_000;

export const dispatchHandlers: Handlers<"dispatch" | "cancel-run"> = {
  async dispatch(context, { job, branch, tests }) {
    const { client, db, planKey, once } = context;
    const json = JSON.stringify(await withTests(context, job, tests));
    await saveJob(db, planKey, job.id, json);
    const earlier = once.again ? await findRun(client, job.id) : undefined;
    const run =
      earlier ??
      (await dispatchRun(client, branch, {
        job: job.id,
        task: await carry(context, job.id, json),
      }));
    return { job: job.id, runId: run.id, runUrl: run.url, ended: earlier?.ended };
  },

  async "cancel-run"(context, { job, runId }) {
    await cancelRun(context.client, runId);
    await removeCarrier(context, job);
  },
};

/** The `task` input: the job itself or, if it is too large, the name of a ref that holds it. */
async function carry(context: Context, id: string, json: string): Promise<string> {
  const packed = asInput(json);
  if (packed) return packed;
  const files = newFiles({ [JOB_FILE]: Buffer.from(json) });
  const commit = await createCommit(context.client, {
    message: `Carry job ${id}`,
    parents: [],
    files,
  });
  await move(context, { ref: jobRef(id), from: undefined, to: commit });
  return jobRef(id);
}

export async function removeCarrier(context: Context, id: string): Promise<void> {
  if (!asInput(await loadJob(context.db, id))) await removeRef(context, jobRef(id));
}

function asInput(json: string): string | undefined {
  if (json.length > WORTH_PACKING) return undefined;
  const packed = packJob(json);
  return packed.length <= INPUT_LIMIT ? packed : undefined;
}
