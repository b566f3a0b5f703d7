import { hasFailed, QA_ROUNDS, type TestRun } from "../../../contracts/qa.ts";
import { isQuestion } from "../../../contracts/role.ts";
import type { Feedback } from "../../../contracts/task.ts";
import { park, parkUnfinished } from "../conversation/park.ts";
import { commonTask, queueJob, type Finished, type JobRule } from "../jobs/lifecycle.ts";
import { required, targetOf } from "../lookup.ts";
import type { Plan } from "../plan.ts";
import type { Turn } from "../turn.ts";
import type { Work } from "../work-state.ts";
import { qaProgress, type Qa } from "./qa-state.ts";

export function needsQa(plan: Plan, work: Work): boolean {
  return (qaProgress(plan, work) ?? "done") !== "done";
}

export function startQa(turn: Turn, work: Work): void {
  queueJob(turn, work, "qa");
}

/** The tests as an agent is given them. */
export function testRunsOf({ qa }: Work): TestRun[] {
  return (qa?.tests ?? []).map(({ screenshots: _links, ...run }) => run);
}

const qa: JobRule<"qa", Work> = {
  needs(plan, work) {
    const { revision } = work;
    if (!revision || !needsQa(plan, work)) return undefined;
    return {
      from: { commit: revision.head, base: revision.own?.base },
      mergeBaseWith: revision.own ? undefined : targetOf(plan, work),
    };
  },

  describe: (plan, work, found) => ({
    base: required(found.base, "the merge base"),
    tests: testRunsOf(work),
    last: (work.qa?.rounds ?? 0) + 1 >= QA_ROUNDS,
    task: { ...commonTask(plan, work), url: "", diff: "" },
  }),

  finish(turn, work, outcome, job) {
    const { revision } = work;
    const { gateFailure, failure, notes } = outcome;
    if (!revision || revision.version !== job.version) return;
    if (gateFailure) return void Object.assign(revision, { gateFailure, authored: false });
    if (failure || !notes?.qa) return parkUnfinished(turn, work, outcome);

    const rounds = (work.qa?.rounds ?? 0) + 1;
    const { start_failure: startFailure, runs } = notes.qa;
    const concerns = startFailure ? [startFeedback(startFailure)] : runs.flatMap(testFeedback);
    work.qa = {
      rounds,
      commit: required(job.commit, "the job's commit"),
      tests: testsAfter(work, outcome, concerns.length === 0),
      startFailure,
      done: concerns.length === 0 || rounds >= QA_ROUNDS,
    };
    work.feedback.push(...concerns);
    if (work.qa.done && concerns.length > 0)
      park(turn, work, { cause: "qa", concerns: concerns.map(({ comment }) => comment) });
  },
};

export const qaJobs = { qa };

/** A round that finds nothing has to have run every test, so there no earlier result counts. */
function testsAfter(work: Work, outcome: Finished<"qa">, isClean: boolean): Qa["tests"] {
  const { result, notes, screenshots = [], runUrl } = outcome;
  const planned = result && !isQuestion(result) ? result.tests : (work.qa?.tests ?? []);
  const repoUrl = runUrl.replace(/\/actions\/runs\/.*/, "");
  return planned.map((test) => {
    const run = notes?.qa?.runs.find(({ id }) => id === test.id);
    if (!run && !isClean) return { screenshots: [], ...test };
    const links = screenshots
      .filter((one) => one.test === test.id)
      .map(({ commit, path }) => `${repoUrl}/blob/${commit}/${path}`);
    return { ...test, result: run?.result, screenshots: links };
  });
}

function testFeedback(run: TestRun): Feedback[] {
  const { id, steps, expected, result } = run;
  if (!result || !hasFailed(run)) return [];
  return [
    {
      source: "qa",
      severity: "major",
      comment: `The browser test "${id}" failed. ${result.findings.join(" ")}`,
      evidence: [
        ...steps.map((step, at) => `${at + 1}. ${step}`),
        `Expected: ${expected}`,
        `Observed: ${result.observed}`,
      ].join("\n"),
    },
  ];
}

function startFeedback(log: string): Feedback {
  const comment = "The app does not start with this change, and does without it.";
  return { source: "qa", severity: "blocker", comment, evidence: log };
}
