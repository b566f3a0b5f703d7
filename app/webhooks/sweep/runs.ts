import { runTitle, WORKFLOW_PATH } from "../../../contracts/job.ts";
import { digest } from "../../flow/show.ts";
import { ignoring } from "../../github/errors.ts";
import { listed, type ListedRun } from "../../github/listings.ts";
import { CHECK_PREFIX } from "../../views/checks.ts";
import { checksOn, endedOnDefault, runEnded } from "../changes.ts";
import { timeRun } from "./lateness.ts";
import { tell, tellIfNew, type Look } from "./look.ts";

/** An ended run is told of again after this long, if its plan still has no result from it. */
const AGAIN_MS = 10 * 60_000;
/** For this long after a push, CI outside Actions may yet show up. */
const FRESH_MS = 15 * 60_000;

/** One list of the newest runs serves every plan. Only a run that has dropped off it is read by itself. */
export async function sweepRuns(look: Look): Promise<void> {
  const { client, reads, repository, watches, from } = look;
  const newest = await reads.get(
    client,
    "/actions/runs",
    { per_page: 100, exclude_pull_requests: true },
    listed.runs,
  );
  const runWith = async (id: number): Promise<ListedRun | undefined> =>
    newest.find((run) => run.id === id) ??
    (await reads.get(client, `/actions/runs/${id}`, {}, listed.run).catch(ignoring(404)));

  for (const { id: job, runId, minutes } of watches.flatMap(({ jobs = [] }) => jobs)) {
    const own = await runWith(runId);
    if (own && minutes) timeRun(look, own, minutes);
    const others = newest.filter((run) => run.id !== runId && run.display_title === runTitle(job));
    const ended = [...others, ...(own ? [own] : [])].filter(
      (run) => run.status === "completed" || run.run_attempt > 1,
    );
    // The plan finds out for itself that a run has been deleted.
    for (const run of own ? ended : [{ id: runId }])
      tell(look, {
        ...runEnded(repository, run),
        delivery: `job ${run.id} ${Math.floor(Date.now() / AGAIN_MS)}`,
      });
  }

  const ci = newest.filter(({ path }) => path !== WORKFLOW_PATH);
  const branch = watches.find(({ defaultBranch }) => defaultBranch)?.defaultBranch;
  for (const run of ci)
    if (run.status === "completed" && run.updated_at >= from)
      tell(look, endedOnDefault(repository, branch, run));

  for (const commit of watches.flatMap(({ commits = [] }) => commits)) {
    const { head, triggeredAt, unfinished, awaitsOutsideCi } = commit;
    const runs = new Set<ListedRun | undefined>(ci.filter(({ head_sha }) => head_sha === head));
    for (const id of unfinished) runs.add(await runWith(id));
    const state = [...runs].map(
      (run) => run && [run.id, run.run_attempt, run.status, run.conclusion],
    );
    tellIfNew(look, `runs ${head}`, digest(state), checksOn(repository, head));
    if (awaitsOutsideCi || Date.now() - triggeredAt < FRESH_MS)
      tellIfNew(look, `checks ${head}`, await checksDigest(look, head), checksOn(repository, head));
  }
}

/** GitHub lists checks and statuses only by commit. */
async function checksDigest({ client, reads }: Look, head: string): Promise<string> {
  const checks = await reads.list(client, `/commits/${head}/check-runs`, {}, listed.checkRuns);
  const statuses = await reads.list(client, `/commits/${head}/statuses`, {}, listed.statuses);
  return digest([checks.filter(({ name }) => !name.startsWith(CHECK_PREFIX)), statuses]);
}
