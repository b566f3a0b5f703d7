import type { Repair } from "../../../contracts/roles/assembly_fixer/contract.ts";
import type { Feedback } from "../../../contracts/task.ts";
import { faultIssue } from "../../views/issue.ts";
import { reference } from "../../views/links.ts";
import { startOver } from "../building/carrying.ts";
import { waitFor } from "../building/prerequisites.ts";
import { park } from "../conversation/park.ts";
import type { FactOf } from "../fact.ts";
import { issueNumberOf, liveChildren, repoOf, worksOf } from "../lookup.ts";
import type { Plan } from "../plan.ts";
import { addChild, arrangePlanPulls, goesDirect, separate } from "../planning/adopt.ts";
import { rerunFailures } from "../review/ci.ts";
import { digest } from "../show.ts";
import { type Reports, Turn } from "../turn.ts";
import type { Work } from "../work-state.ts";
import { partsOf } from "./assembly.ts";
import { takeInTarget } from "./conflicts.ts";
import { reposBefore } from "./merge-order.ts";

/** A repair is small by nature, and nobody has sized it. */
const REPAIR_POINTS = 10;

type RepairOf<Kind extends Repair["kind"]> = Extract<Repair, { kind: Kind }>;

/** Carries out one of the assembly fixer's actions for the work that is stuck. */
export function applyRepair(turn: Turn, work: Work, repair: Repair): void {
  switch (repair.kind) {
    case "refer_back_child":
      return referBackChild(turn.plan, work, repair);
    case "add_child":
      return addRepairChild(turn, work, repair);
    case "retry_flake":
      if (work.revision) work.revision.gateFailure = undefined;
      return rerunFailures(turn, work);
    case "fix_default_branch":
      return turn.ask(work, "file-fault", {
        cause: "default-branch",
        key: digest(repair.tests.toSorted()),
        reason: repair.reason,
        ...faultIssue(turn.plan, work, repair),
      });
    case "capability_gap":
      return turn.ask(work, "file-fault", {
        cause: "capability-gap",
        key: digest(repair.title.toLowerCase()),
        reason: repair.rationale,
        ...faultIssue(turn.plan, work, repair),
      });
  }
}

/** A child that has landed has no branch any more, so its part is mended where the failure shows. */
function referBackChild(
  plan: Plan,
  work: Work,
  { child: issue, concerns, rationale }: RepairOf<"refer_back_child">,
): void {
  const child = partsOf(plan, work).find((part) => (issueNumberOf(plan, part) ?? 0) === issue);
  const whose = child && child !== work ? `In the work of "${child.title}": ` : "";
  const feedback = concerns.map((comment): Feedback => ({
    source: "assembly",
    comment: whose + comment,
    evidence: rationale,
  }));
  if (child && child !== work && !child.inline) child.cycle += 1;
  if (work.kind === "child" && work.conflict && !work.published) startOver(work, feedback);
  else (work.conflict?.guidance ?? work.feedback).push(...feedback);
}

function addRepairChild(
  turn: Turn,
  work: Work,
  { title, body, acceptance_criteria, repo = work.repo }: RepairOf<"add_child">,
): void {
  const { plan } = turn;
  if (liveChildren(plan).length >= repoOf(plan, plan.request).settings.limits.children) {
    return park(turn, work, {
      cause: "assembly",
      detail: `The plan is at its limit of children, and needs one more: ${title}`,
      tried: work.repairs.tried,
    });
  }
  const child = addChild(plan, {
    id: `repair-${plan.children.length + 1}`,
    repo,
    title,
    body,
    acceptance_criteria,
    depends_on: [],
    footprint: { touches: [], creates: [] },
    points: REPAIR_POINTS,
    satisfies: [],
  });
  child.direct = goesDirect(plan, repo);
  for (const only of plan.children) if (only.inline && !only.end) separate(turn, only);
  // Between repositories, waiting must run one way.
  if (work.kind === "child" && !reposBefore(plan, repo).includes(work.repo))
    work.dependsOn.push(child.id);
  // Nothing lands on a plan branch that is in conflict. Its PR shows the conflict again afterwards.
  if (work.kind === "plan-pull" && work.pull) work.conflict = undefined;
  if (work.revision) work.revision.gateFailure = undefined;
  arrangePlanPulls(turn);
}

/** Work that stopped for a fault of the default branch goes on when that fault's issue is closed. */
export function noteFaultClosed({ plan }: Turn, { at }: FactOf<"issue-closed">): void {
  for (const work of worksOf(plan)) {
    if (
      work.stop?.cause === "default-branch" &&
      work.repo === at.repo &&
      work.stop.number === at.number
    ) {
      work.stop = undefined;
      for (const one of work.waitsFor) one.awaited ||= one.number === at.number;
      if (!work.published) takeInTarget(work);
    }
  }
}

export const repairReports: Reports<Work> = {
  "file-fault"(turn, work, { cause, number, reason }) {
    if (cause === "default-branch") waitFor(turn.plan, work, number);
    park(turn, work, {
      cause,
      number,
      reason,
      issue: reference(turn.plan, work.repo, number, turn.plan.request.repo),
    });
  },
};
