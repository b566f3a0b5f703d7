import type { Implementation } from "../../../contracts/roles/implementer/contract.ts";
import { requirementIdIn } from "../../../contracts/spec/spec.ts";
import { park } from "../conversation/park.ts";
import { parkOnDefect } from "../planning/amendment.ts";
import type { Turn } from "../turn.ts";
import type { Work } from "../work-state.ts";
import { waitFor } from "./prerequisites.ts";

/** Each detour costs a planner's job and another of the implementer's. */
const MAX_DETOURS = 3;

/** Acts on an implementer's report that the plan lacks something, or that it or its spec is wrong. */
export function takeDetour(turn: Turn, work: Work, report: Implementation): void {
  if (report.outcome === "done" || report.outcome === "noop") return;
  const { orders } = turn.plan.planning;
  work.detours += 1;
  if (work.detours > MAX_DETOURS)
    return park(turn, work, {
      cause: "detours",
      summary: report.summary,
      diagnosis: report.diagnosis,
    });

  if (report.outcome === "plan_defect") {
    const { defect, evidence, correction } = report;
    const criteria = report.criteria.map((one) =>
      typeof one === "number" ? (work.criteria[one - 1] ?? one) : one,
    );
    const found = { defect, criteria, evidence, correction };
    // The plan PR's criteria are the request's own, which no agent may rewrite.
    if (work.kind === "plan-pull") return parkOnDefect(turn, work, found);
    orders.push({ kind: "amend", work: work.id, defect: found, directions: [] });
  } else if (report.outcome === "spec_defect") {
    const { requirements, evidence } = report;
    const specDefect = { requirements: [...new Set(requirements.map(requirementIdIn))], evidence };
    orders.push({ kind: "amend", work: work.id, specDefect, directions: [] });
  } else if (report.existing_issue) {
    waitFor(turn.plan, work, report.existing_issue);
  } else {
    const { description = "", kind = "followup" } = report;
    orders.push({
      kind: "add",
      directions: [],
      prerequisite: { work: work.id, description, kind },
    });
  }
}
