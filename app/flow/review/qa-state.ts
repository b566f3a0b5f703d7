import type { TestRun } from "../../../contracts/qa.ts";
import { isFinal, repoOf } from "../lookup.ts";
import type { Plan } from "../plan.ts";
import type { Work } from "../work-state.ts";

export type ShownRun = TestRun & { screenshots: string[] };

/** The browser tests of a piece of work, as its latest round left them. */
export interface Qa {
  rounds: number;
  /** The commit that the latest round tested. */
  commit: string;
  /** The work's refer-backs until then. */
  cycle: number;
  tests: ShownRun[];
  /** The app's output, if it did not start. */
  startFailure?: string;
  /** No round follows, whatever becomes of the code. */
  done: boolean;
}

/** How far a round has got. It outlives a job that is cut short, and the next job takes it up. */
export interface QaRound {
  commit: string;
  /** As the round found or planned them. */
  tests: ShownRun[];
  ran: ShownRun[];
}

/** Whether QA ended with a test that nobody saw pass: a gap, a blocked one, or an unretested fix. */
export function isUnproved(work: Work): boolean {
  const { qa } = work;
  if (!qa?.done) return false;
  const allPassed = qa.tests.every(({ result }) => result?.status === "passed");
  return qa.startFailure !== undefined || !allPassed || isReworked(work);
}

/** Whether an implementer has changed the code since its tests ran. */
export function isReworked({ qa, cycle }: Work): boolean {
  return qa !== undefined && qa.tests.length > 0 && cycle > qa.cycle;
}

/** Nothing for work that gets no QA, such as somebody else's pull request. */
export function qaProgress(plan: Plan, work: Work): "done" | "running" | "to-come" | undefined {
  if (work.qa?.done) return "done";
  if (!isFinal(work) || plan.guest || !repoOf(plan, work).settings.phases.qa) return undefined;
  if (work.revision?.noop) return undefined;
  return work.qa || work.qaRound || work.job?.kind === "qa" ? "running" : "to-come";
}
