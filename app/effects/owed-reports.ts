import type { JobOf } from "../../contracts/job.ts";
import { SECOND_OPINION, withFindings, type Panel } from "../../contracts/panel.ts";
import { approves } from "../../contracts/roles/reviewer/checks.ts";
import type { Verdict } from "../../contracts/roles/reviewer/contract.ts";

const ABSENT = "The job called for it, and its artifact has none.";

/** Silence is no approval: a report that the job called for and did not bring counts as a gap. */
export function withOwedReports(
  { settings: { phases }, task, guest, trivial }: JobOf<"review">,
  verdict: Verdict,
  given: Panel | undefined,
): Panel | undefined {
  if (trivial) return given;
  const panel = given ?? { reports: [], findings: [], unread: [], summarised: [] };
  const lacksLenses = phases.panel && (task.final || guest) && !given;
  const lacksOpinion =
    phases.second_opinion &&
    task.final &&
    approves(withFindings(verdict, panel.findings), task.fixes) &&
    panel.reports.every(({ name }) => name !== SECOND_OPINION);
  const owed = [...(lacksLenses ? ["panel"] : []), ...(lacksOpinion ? [SECOND_OPINION] : [])];
  if (owed.length === 0) return given;
  return { ...panel, reports: [...panel.reports, ...owed.map((name) => ({ name, gap: ABSENT }))] };
}
