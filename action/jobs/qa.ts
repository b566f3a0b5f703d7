import type { Product } from "../../contracts/artifact.ts";
import type { JobOf } from "../../contracts/job.ts";
import { hasFailed, type Screenshot, type TestRun } from "../../contracts/qa.ts";
import { isQuestion } from "../../contracts/role.ts";
import { qaPlanner } from "../../contracts/roles/qa_planner/contract.ts";
import { tail } from "../../contracts/text.ts";
import { runAll, trySetup } from "../commands.ts";
import { describeDiff } from "../diff.ts";
import { failureOf, JobStopped } from "../job-stopped.ts";
import { onOtherCommit } from "../other-commit.ts";
import { withApp, type App } from "../qa/app.ts";
import { prepareBrowser } from "../qa/browser.ts";
import { runTester } from "../qa/tester.ts";
import { runRole } from "../run-role.ts";
import type { Session } from "../session.ts";

const LOG_SHOWN = 4000;

/** One round of tests in a browser. */
export async function qa(session: Session, job: JobOf<"qa">): Promise<Product> {
  const { qa: settings } = session.settings;
  if (!settings) throw new JobStopped("qa-start", "The settings have no `qa`.");
  const app = { settings, browser: await prepareBrowser(session, settings) };
  const failure = await trySetup(session);
  if (failure) return { gate_failure: failure };

  const log = await whyNotStarting(session, app);
  if (log !== undefined) {
    if (!(await startsOn(session, app, job.base)))
      throw new JobStopped(
        "qa-start",
        `The app starts neither with the change nor without.\n${log}`,
      );
    session.notes.qa = { runs: [], start_failure: log };
    return {};
  }
  if (job.tests.length > 0) return runRound(session, app, job);

  const diff = await describeDiff(session.repository, job.base, job.commit);
  const result = await runRole(session, qaPlanner, { ...job.task, url: settings.url, diff });
  if (isQuestion(result)) return { result };
  return { result, ...(await runRound(session, app, job, result.tests)) };
}

/**
 * What failed before runs first. The rest follows only if this round turns out to be the last.
 * However the job ends, it hands in the tests that it has finished.
 */
async function runRound(
  session: Session,
  app: App,
  job: JobOf<"qa">,
  planned?: TestRun[],
): Promise<Product> {
  const { task, last, ran = [] } = job;
  const tests = (planned ?? job.tests).filter(({ id }) => ran.every((one) => one.id !== id));
  const runs: TestRun[] = [];
  const screenshots: Screenshot[] = [];
  session.notes.qa = { planned, runs };
  async function run({ result: _earlier, ...test }: TestRun): Promise<void> {
    const { result: tested, log } = await withApp(session, app, (playwright) =>
      runTester(session, playwright, { ...task, url: app.settings.url, test }),
    );
    const observed = `The app did not start for this test.\n${tail(log, LOG_SHOWN)}`;
    runs.push({
      ...test,
      result: tested ? tested.result : { status: "blocked", observed, findings: [] },
    });
    for (const base64 of tested?.pictures ?? []) screenshots.push({ test: test.id, base64 });
  }
  try {
    for (const test of tests.filter(hasFailed)) await run(test);
    const failsAgain = [...ran, ...runs].some(
      (one) => hasFailed(one) && job.tests.some((test) => test.id === one.id && hasFailed(test)),
    );
    if (last || !failsAgain)
      for (const test of tests.filter((one) => !hasFailed(one))) await run(test);
    return { screenshots };
  } catch (error) {
    // When time runs out, the browser's own errors can come before the cause.
    return { screenshots, failure: failureOf(session.signal.reason ?? error) };
  }
}

async function whyNotStarting(session: Session, app: App): Promise<string | undefined> {
  const { result: started, log } = await withApp(session, app, () => Promise.resolve(true));
  return started ? undefined : `$ ${app.settings.start}\n${tail(log, LOG_SHOWN)}`;
}

function startsOn(session: Session, app: App, commit: string): Promise<boolean> {
  return onOtherCommit(
    session,
    commit,
    async (there) =>
      !(await runAll(there, there.settings.setup)) && !(await whyNotStarting(there, app)),
  );
}
