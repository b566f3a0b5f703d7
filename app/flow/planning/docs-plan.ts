import type { ProposedPlan } from "../../../contracts/roles/planner/contract.ts";
import type { FactOf } from "../fact.ts";
import { dropJob } from "../jobs/dropped.ts";
import { liveChildren } from "../lookup.ts";
import type { Plan, PlanOrder } from "../plan.ts";
import type { Turn } from "../turn.ts";
import { modeOf } from "./modes.ts";
import { readAgain } from "./reading.ts";

const TOO_LATE =
  "This plan is being built already, and goes on as it began. To start again under the new label, comment `/cancel` and then `/plan`.";

/** Documentation needs no planner: it is one child, whose writer makes the list of pages. */
export function docsProposal(plan: Plan, { kind, directions }: PlanOrder): ProposedPlan {
  const { title, body, criteria } = plan.request;
  const isAddition = kind === "add";
  const asked = [...(isAddition ? [] : [body]), ...directions.map(({ comment }) => comment)];
  return {
    rationale: "This plan changes documentation only.",
    children: [
      {
        id: `docs-${plan.children.length + 1}`,
        title,
        body: asked.filter(Boolean).join("\n\n") || title,
        acceptance_criteria: isAddition ? [] : criteria,
        satisfies: isAddition ? [] : criteria.map((_, at) => at + 1),
        depends_on: isAddition ? liveChildren(plan).map(({ planned }) => planned.id) : [],
        footprint: { touches: [], creates: [] },
        points: 10,
      },
    ],
    descoped: [],
  };
}

/** Labels that a person adds together reach us one by one, and the plan starts at the first. */
export function noteStartLabel(turn: Turn, { request }: FactOf<"labelled">): void {
  const { plan } = turn;
  const mode = modeOf(request.labels);
  if (plan.end || plan.guest || mode === "build" || mode === plan.mode) return;
  if (plan.children.length > 0)
    return turn.send(plan.request.repo, "comment", { number: request.number, body: TOO_LATE });
  const { planning } = plan;
  plan.mode = mode;
  if (plan.spec) plan.spec.binding = undefined;
  dropJob(turn, planning);
  for (const order of planning.orders)
    Object.assign(order, { proposal: undefined, spec: undefined });
  planning.stop = undefined;
  readAgain(plan);
}
