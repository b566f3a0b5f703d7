import type { TestRun } from "../../../contracts/qa.ts";
import { isFinal, repoOf } from "../lookup.ts";
import type { Plan } from "../plan.ts";
import type { Work } from "../work-state.ts";

/** The browser tests of a piece of work, as its latest round left them. */
export interface Qa {
  rounds: number;
  /** The commit that the latest round tested. */
  commit: string;
  tests: (TestRun & { screenshots: string[] })[];
  /** The app's output, if it did not start. */
  startFailure?: string;
  /** No round follows, whatever becomes of the code. */
  done: boolean;
}

/** Nothing for work that gets no QA, such as somebody else's pull request. */
export function qaProgress(plan: Plan, work: Work): "done" | "running" | "to-come" | undefined {
  if (work.qa?.done) return "done";
  if (!isFinal(work) || plan.guest || !repoOf(plan, work).settings.phases.qa) return undefined;
  if (work.revision?.noop) return undefined;
  return work.qa || work.job?.kind === "qa" ? "running" : "to-come";
}
