import { hasFailed, QA_ROUNDS, type TestRun } from "../../../contracts/qa.ts";
import type { Feedback } from "../../../contracts/task.ts";
import { park, parkUnfinished } from "../conversation/park.ts";
import { commonTask, queueJob, type Finished, type JobRule } from "../jobs/lifecycle.ts";
import { required, targetOf } from "../lookup.ts";
import type { Plan } from "../plan.ts";
import type { Turn } from "../turn.ts";
import type { Work } from "../work-state.ts";
import { qaProgress, type QaRound, type ShownRun } from "./qa-state.ts";

export function needsQa(plan: Plan, work: Work): boolean {
  return (qaProgress(plan, work) ?? "done") !== "done";
}

export function startQa(turn: Turn, work: Work): void {
  queueJob(turn, work, "qa");
}

/** The tests as an agent is given them. */
export function testRunsOf({ qa }: Work): TestRun[] {
  return withoutLinks(qa?.tests ?? []);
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

  describe(plan, work, found) {
    const { tests, ran } = roundOn(work, found.commit);
    return {
      base: required(found.base, "the merge base"),
      tests: withoutLinks(tests),
      ran: withoutLinks(ran),
      last: (work.qa?.rounds ?? 0) + 1 >= QA_ROUNDS,
      task: { ...commonTask(plan, work), url: "", diff: "" },
    };
  },

  finish(turn, work, outcome, job) {
    const { revision } = work;
    const { gateFailure, failure, notes } = outcome;
    if (!revision || revision.version !== job.version) return;
    if (gateFailure) return void Object.assign(revision, { gateFailure, authored: false });
    if (!notes?.qa) return parkUnfinished(turn, work, outcome);

    const before = roundOn(work, required(job.commit, "the job's commit"));
    const round = roundAfter(before, outcome);
    if (failure) {
      work.qaRound = round;
      // A job that reaches its cap while it gets somewhere needs no person.
      const isCapped = failure.cause === "time-limit" || failure.cause === "spend-limit";
      if (!isCapped || round.ran.length === before.ran.length) parkUnfinished(turn, work, outcome);
      return;
    }

    const rounds = (work.qa?.rounds ?? 0) + 1;
    const startFailure = notes.qa.start_failure;
    const concerns = startFailure ? [startFeedback(startFailure)] : round.ran.flatMap(testFeedback);
    work.qaRound = undefined;
    work.qa = {
      rounds,
      commit: round.commit,
      cycle: work.cycle,
      tests: testsAfter(round, concerns.length === 0),
      startFailure,
      done: concerns.length === 0 || rounds >= QA_ROUNDS,
    };
    work.feedback.push(...concerns);
    if (work.qa.done && concerns.length > 0)
      park(turn, work, { cause: "qa", concerns: concerns.map(({ comment }) => comment) });
  },
};

export const qaJobs = { qa };

/** What a job that was cut short has run counts only for the commit that it tested. */
function roundOn({ qa: earlier, qaRound }: Work, commit: string): QaRound {
  const tests = (qaRound ?? earlier)?.tests ?? [];
  return { commit, tests, ran: qaRound?.commit === commit ? qaRound.ran : [] };
}

function roundAfter(before: QaRound, outcome: Finished<"qa">): QaRound {
  const { notes, screenshots = [], runUrl } = outcome;
  const { planned = [], runs = [] } = notes?.qa ?? {};
  const repoUrl = runUrl.replace(/\/actions\/runs\/.*/, "");
  const shown = (test: TestRun): ShownRun => ({
    ...test,
    screenshots: screenshots
      .filter((one) => one.test === test.id)
      .map(({ commit, path }) => `${repoUrl}/blob/${commit}/${path}`),
  });
  const tests =
    before.tests.length > 0 ? before.tests : planned.map((test) => ({ ...test, screenshots: [] }));
  const ran = tests.flatMap((test) => {
    const run = runs.find(({ id }) => id === test.id);
    const known = before.ran.find(({ id }) => id === test.id);
    return known ?? (run ? shown({ ...test, result: run.result }) : []);
  });
  return { ...before, tests, ran };
}

/** A round that finds nothing has to have run every test, so there no earlier result counts. */
function testsAfter({ tests, ran }: QaRound, isClean: boolean): ShownRun[] {
  return tests.map(
    (test) =>
      ran.find(({ id }) => id === test.id) ??
      (isClean ? { ...test, result: undefined, screenshots: [] } : test),
  );
}

function withoutLinks(runs: readonly ShownRun[]): TestRun[] {
  return runs.map(({ screenshots: _links, ...run }) => run);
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
