import type { Notes } from "../../../contracts/artifact.ts";
import { combine } from "../../../contracts/roles/planner/combine.ts";
import type { ProposedPlan } from "../../../contracts/roles/planner/contract.ts";
import { dollars } from "../../views/links.ts";
import { bullets, code, inline } from "../../views/markdown.ts";
import { proposalView } from "../../views/proposal.ts";
import { stopMessage } from "../../views/stops.ts";
import { capOf } from "../jobs/budget.ts";
import { repoOf, worksOf } from "../lookup.ts";
import type { Plan, Planning, PlanOrder, Proposal, Showing } from "../plan.ts";
import { roundOf } from "../spec/state.ts";
import { noteOfferShown } from "../stewardship/triage-offer.ts";
import type { Reports, Turn } from "../turn.ts";
import { adopt, situationOf, stillHolds } from "./adopt.ts";
import { finishOrder } from "./planning.ts";

/** An assumption, for a repository that has merged no plan yet. */
const DEFAULT_USD_PER_POINT = 0.25;

/** Why a proposal needs a person's approval, each as a sentence in Markdown. */
export function reasonsToAsk(
  plan: Plan,
  order: PlanOrder,
  proposal: ProposedPlan,
  { objections, gaps }: Notes,
): string[] {
  const { usdPerPoint = DEFAULT_USD_PER_POINT } = repoOf(plan, plan.request);
  const members = combine(proposal, situationOf(plan, order));
  const points = members.reduce((sum, { landed, points: size }) => sum + (landed ? 0 : size), 0);
  const [estimate, cap] = [plan.spent.usd + points * usdPerPoint, capOf(plan).usd];
  const manual = [plan.request, ...members].some(
    (item) => repoOf(plan, item).settings.plan_approval === "manual",
  );
  const skipped = plan.skips?.phases ?? [];
  return [
    plan.outside === true &&
      "Somebody without write access wrote or edited the request. Agents get it as it read when it was labelled, less any hidden text, and their code will wait for your approval too.",
    plan.outside === true &&
      skipped.length > 0 &&
      `The request switches off ${skipped.map(code).join(", ")}, and your approval accepts that.`,
    manual && "The settings ask for a person to approve each plan.",
    estimate > cap &&
      `Its estimated cost, ${dollars(estimate)} for ${points} points, is above the cap of ${dollars(cap)}. Work stops at the cap, until a writer's \`/resume\` raises it.`,
    gaps?.includes("plan_reviewer") === true &&
      "The plan reviewer gave no result, so nobody has reviewed it.",
    objections !== undefined &&
      `The plan reviewer still rejects it:\n\n${bullets(objections.map((one) => inline(one, 2000)))}`,
  ].filter((reason) => reason !== false);
}

/** An approval counts only if it was written after this version went on show. */
export function hasApproval({ approvedIn = 0, shownIn = Infinity }: Showing): boolean {
  return approvedIn > shownIn;
}

export function advanceProposal(turn: Turn, order: PlanOrder, proposal: Proposal): void {
  const { plan } = turn;
  const { planning, request } = plan;
  if (proposal.reasons.length > 0 && !hasApproval(proposal)) {
    if (planning.stop) return;
    planning.stop = {
      cause: "approval",
      reasons: proposal.reasons,
      proposal: proposalView(plan, order, proposal.plan),
    };
    return turn.ask(planning, "post-proposal", {
      job: proposal.job,
      number: request.number,
      body: stopMessage(plan, planning, planning.stop),
    });
  }
  // Whether a child has landed, and where its commit went, must be known before it is kept or dropped.
  if (worksOf(plan).some((work) => turn.awaits(work, "commit", "publish", "land"))) return;
  if (stillHolds(plan, order, proposal.plan)) {
    adopt(turn, order, proposal.plan);
    return finishOrder(planning);
  }
  Object.assign(order, { previous: proposal.plan, proposal: undefined });
  planning.stop = undefined;
}

export function proposalOf({ orders: [order] }: Planning): Proposal | undefined {
  return order?.kind === "amend" ? undefined : order?.proposal;
}

export const approvalReports: Reports = {
  "post-proposal"({ plan }, _item, { job, commentId }) {
    const shown = roundOf(plan)?.shown ?? proposalOf(plan.planning);
    if (shown?.job === job) shown.shownIn = commentId;
    noteOfferShown(plan, job, commentId);
  },
};
