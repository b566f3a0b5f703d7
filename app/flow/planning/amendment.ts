import { isDeepStrictEqual } from "node:util";
import { isQuestion } from "../../../contracts/role.ts";
import type { PlanDefect } from "../../../contracts/roles/implementer/contract.ts";
import type { Feedback } from "../../../contracts/task.ts";
import { nameOf } from "../../views/links.ts";
import { park, parkUnfinished } from "../conversation/park.ts";
import { commonTask, type JobRule } from "../jobs/lifecycle.ts";
import { issueNumberOf, liveChildren, planSource, required, workById } from "../lookup.ts";
import type { Plan, Planning } from "../plan.ts";
import type { Turn } from "../turn.ts";
import type { Child, Work } from "../work-state.ts";
import { restate } from "./adopt.ts";
import { finishOrder } from "./planning.ts";

export function neighboursOf(plan: Plan, work: Work): Child[] {
  if (work.kind !== "child") return [];
  return liveChildren(plan).filter(
    (other) => work.dependsOn.includes(other.id) || other.dependsOn.includes(work.id),
  );
}

export function parkOnDefect(turn: Turn, work: Work, report: PlanDefect): void {
  const neighbours = neighboursOf(turn.plan, work).map((child) => nameOf(turn.plan, child));
  park(turn, work, { cause: "plan-defect", report, neighbours });
}

function caseOf(plan: Plan): {
  work: Work;
  defect?: PlanDefect;
  directions: Feedback[];
  scope: Map<number, Child>;
} {
  const [order] = plan.planning.orders;
  const {
    work: id,
    defect,
    directions,
  } = required(order?.kind === "amend" ? order : undefined, "the amendment");
  const work = workById(plan, id);
  const amendable = [work, ...neighboursOf(plan, work)].filter(
    (one): one is Child => one.kind === "child" && !one.end && one.repo === work.repo,
  );
  return {
    work,
    defect,
    directions,
    scope: new Map(amendable.map((child) => [issueNumberOf(plan, child) ?? 0, child])),
  };
}

const amend: JobRule<"amend", Planning> = {
  needs: (plan) => ({ from: planSource(plan, plan.request.repo) }),

  describe(plan, planning) {
    const { work, defect, directions, scope } = caseOf(plan);
    return {
      task: {
        ...commonTask(plan, planning),
        concerns: directions,
        amendment: defect && { ...defect, issue: issueNumberOf(plan, work) ?? 0 },
        scope: [...scope].map(([issue, { title, body, criteria }]) => ({
          issue,
          title,
          body,
          acceptance_criteria: criteria,
        })),
      },
    };
  },

  finish(turn, planning, outcome) {
    const { result } = outcome;
    if (!result || isQuestion(result)) return parkUnfinished(turn, planning, outcome);
    const { plan } = turn;
    const { work, defect, scope } = caseOf(plan);
    const before = [work.body, work.criteria];
    for (const { issue, body, acceptance_criteria: criteria } of result.amended) {
      const child = scope.get(issue);
      if (!child) continue;
      const probes = child.planned.acceptance_criteria.filter((one) => typeof one !== "string");
      restate(turn, child, {
        ...child.planned,
        body,
        acceptance_criteria: [...criteria, ...probes],
      });
      if (child.inline && plan.request.criteria.length === 0)
        for (const pull of plan.planPulls) pull.criteria = criteria;
    }
    finishOrder(planning);
    if (!isDeepStrictEqual(before, [work.body, work.criteria])) return;
    if (defect) return parkOnDefect(turn, work, defect);
    turn.send(work.repo, "comment", {
      number: issueNumberOf(plan, work) ?? 0,
      body: "The planner found nothing to amend here. To change the plan itself, use `/replan <text>`.",
    });
  },
};

export const amendmentJobs = { amend };
