import { isQuestion } from "../../../contracts/role.ts";
import type { Duplicate } from "../../../contracts/roles/dedupe/contract.ts";
import { proposalView } from "../../views/proposal.ts";
import { waitFor } from "../building/prerequisites.ts";
import { park, parkUnfinished } from "../conversation/park.ts";
import type { Outcome } from "../effect.ts";
import { dropJob } from "../jobs/dropped.ts";
import { commonTask, queueJob, type JobRule } from "../jobs/lifecycle.ts";
import { priorityFor } from "../jobs/slots.ts";
import { planSource, protectedIn, repoOf, required, workById } from "../lookup.ts";
import type { Order, Plan, Planning, PlanOrder } from "../plan.ts";
import { advanceSpec, needsSpec } from "../spec/rounds.ts";
import type { Turn } from "../turn.ts";
import { situationOf } from "./adopt.ts";
import { advanceProposal, reasonsToAsk } from "./approval.ts";
import { docsProposal } from "./docs-plan.ts";
import { isDocsOnly } from "./modes.ts";
import { isReading } from "./reading.ts";
import { isEmpty } from "./request.ts";
import { awaitsSurveys } from "./survey.ts";

export function advancePlanning(turn: Turn): void {
  const { planning, request, children } = turn.plan;
  const directed = planning.orders.some((one) => one.kind !== "amend" && one.directions.length > 0);
  if (children.length === 0 && isEmpty(request) && !directed)
    return park(turn, planning, { cause: "empty-request" });

  const [order] = planning.orders;
  if (!order) return;
  if (isMoot(turn.plan, order)) {
    dropJob(turn, planning);
    finishOrder(planning);
  } else if (needsSpec(turn.plan, order)) {
    advanceSpec(turn, order);
    if (!order.spec?.settled) return;
  } else if (order.kind !== "amend" && order.proposal) {
    advanceProposal(turn, order, order.proposal);
  } else if (order.kind !== "amend" && isDocsOnly(turn.plan)) {
    if (planning.stop || isReading(turn) || !(planning.repo in turn.plan.repos)) return;
    const proposed = docsProposal(turn.plan, order);
    const reasons = reasonsToAsk(turn.plan, order, proposed, {});
    order.proposal = { plan: proposed, job: turn.nextId(), reasons };
    advanceProposal(turn, order, order.proposal);
  } else if (!planning.stop && !planning.job && (order.kind === "amend" || !awaitsSurveys(turn))) {
    return queueJob(turn, planning, order.kind === "amend" ? "amend" : "plan");
  } else return;
  if (planning.orders[0] !== order || (order.kind !== "amend" && !order.proposal))
    advancePlanning(turn);
}

export function finishOrder(planning: Planning): void {
  planning.orders.shift();
  planning.stop = undefined;
}

/** While a person has the plan redone, nothing of the old one starts or lands. */
export function isReplanning({ planning }: Plan): boolean {
  return planning.orders.some(({ kind }) => kind === "replan");
}

/** The work that asked for it has been cancelled, or no longer waits for it. */
function isMoot(plan: Plan, order: Order): boolean {
  const id = order.kind === "amend" ? order.work : order.prerequisite?.work;
  const end = id === undefined ? undefined : workById(plan, id).end;
  return (
    end === "cancelled" ||
    (end === "landed" && (order.kind === "amend" || order.prerequisite?.kind === "blocking"))
  );
}

function orderOf({ orders: [order] }: Planning): PlanOrder {
  return required(order?.kind === "amend" ? undefined : order, "what the planner was asked");
}

const plan: JobRule<"plan", Planning> = {
  needs: (current) => ({
    from: planSource(current, current.request.repo),
    openWork: true,
    surveys: Object.fromEntries(
      current.neighbours.flatMap(({ repo, survey }) => (survey ? [[repo, survey.job]] : [])),
    ),
  }),

  describe(current, planning, { openWork, trees }) {
    const { settings, recentSubjects, pullTemplate } = repoOf(current, planning);
    const order = orderOf(planning);
    return {
      // A spec-first request was compared before its spec was drafted.
      dedupe: wantsDedupe(order) && !order.spec,
      trees: Object.fromEntries(
        Object.entries(trees).flatMap(([repo, { paths }]) => (paths ? [[repo, paths]] : [])),
      ),
      task: {
        ...commonTask(current, planning),
        ...situationOf(current, order),
        concerns: order.directions,
        previous_plan: order.previous,
        priority: priorityFor(current),
        open_work: openWork,
        other_repos: current.neighbours.map(({ repo, unavailable, survey }) => ({
          repo,
          unavailable,
          outline: trees[repo]?.outline ?? [],
          discovery: survey?.discovery,
          protected_paths: protectedIn(current, repo),
        })),
        recent_subjects: recentSubjects,
        pull_template: pullTemplate,
        protected_paths: protectedIn(current, planning.repo),
        max_children: settings.limits.children,
      },
    };
  },

  finish(turn, planning, outcome, job) {
    const { result, notes = {} } = outcome;
    const order = orderOf(planning);
    noteRoles(planning, outcome);
    if (notes.duplicates?.length) return noteDuplicates(turn, order, notes.duplicates);
    if (!result || isQuestion(result)) {
      const proposal = notes.refused_plan && proposalView(turn.plan, order, notes.refused_plan);
      order.previous = notes.refused_plan ?? order.previous;
      return parkUnfinished(turn, planning, outcome, proposal);
    }
    order.proposal = {
      plan: result,
      job: job.id,
      reasons: reasonsToAsk(turn.plan, order, result, notes),
    };
  },
};

export function wantsDedupe({ kind, insisted, directions, prerequisite }: PlanOrder): boolean {
  const isDirected = directions.some(({ source }) => source !== "agent");
  return !insisted && !isDirected && (kind === "new" || prerequisite !== undefined);
}

export function noteRoles(planning: Planning, { roles = [], notes }: Outcome): void {
  const answered = roles.flatMap(({ role }) => (notes?.gaps?.includes(role) ? [] : role));
  planning.heardFrom = [...new Set([...(planning.heardFrom ?? []), ...answered])];
}

function noteDuplicates(turn: Turn, { prerequisite }: PlanOrder, duplicates: Duplicate[]): void {
  const { planning, request } = turn.plan;
  if (!prerequisite) return park(turn, planning, { cause: "duplicate-request", duplicates });
  const work = workById(turn.plan, prerequisite.work);
  // The issues that it was compared with are those of the request's repository.
  if (work.repo !== request.repo) return void (orderOf(planning).insisted = true);
  if (prerequisite.kind === "blocking")
    for (const { issue } of duplicates) waitFor(turn.plan, work, issue);
  else
    turn.plan.descoped.push({
      criterion: prerequisite.description,
      rationale: "This follow-up is already under way.",
      wanted: { title: prerequisite.description, body: "" },
      issue: duplicates[0]?.issue,
    });
  finishOrder(planning);
}

export const planningJobs = { plan };
