import type { JobOf } from "../../contracts/job.ts";
import { SECOND_OPINION, stepsOf, withFindings, type Panel } from "../../contracts/panel.ts";
import { approves } from "../../contracts/roles/reviewer/checks.ts";
import type { Verdict } from "../../contracts/roles/reviewer/contract.ts";

const ABSENT = "The job called for it, and its artifact has none.";

/** Silence is no approval: a report that the job called for and did not bring counts as a gap. */
export function withOwedReports(
  job: JobOf<"review">,
  verdict: Verdict,
  given: Panel | undefined,
): Panel | undefined {
  if (job.trivial) return given;
  const steps = stepsOf(job);
  const panel = given ?? { reports: [], findings: [], unread: [], summarised: [] };
  const lacksLenses = steps.lenses && panel.reports.every(({ name }) => name === SECOND_OPINION);
  const lacksOpinion =
    steps.secondOpinion &&
    approves(withFindings(verdict, panel.findings), job.task.fixes) &&
    panel.reports.every(({ name }) => name !== SECOND_OPINION);
  const owed = [...(lacksLenses ? ["panel"] : []), ...(lacksOpinion ? [SECOND_OPINION] : [])];
  if (owed.length === 0) return given;
  return { ...panel, reports: [...panel.reports, ...owed.map((name) => ({ name, gap: ABSENT }))] };
}
