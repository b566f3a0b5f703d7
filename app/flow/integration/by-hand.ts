import { roleName } from "../../views/acts.ts";
import { nameOf, reference } from "../../views/links.ts";
import { park } from "../conversation/park.ts";
import type { FactOf } from "../fact.ts";
import { dropJob } from "../jobs/dropped.ts";
import { isRequest, liveChildren, planBranch, planPullIn, workAt } from "../lookup.ts";
import { arrangePlanPulls } from "../planning/adopt.ts";
import { recordRule } from "../stewardship/rules.ts";
import { Turn } from "../turn.ts";
import type { Child } from "../work-state.ts";
import { cancel } from "./ending.ts";

export function noteChildClosed({ plan }: Turn, { at }: FactOf<"issue-closed">): void {
  const child = workAt(plan, at);
  if (child?.kind === "child" && !child.end) withdraw(child);
}

/** It counts as closed. Nothing more is written to it, since GitHub would send that on to its new repository. */
export function noteIssueGone(turn: Turn, { at }: FactOf<"issue-closed">): void {
  const { plan } = turn;
  const owner = isRequest(plan, at) ? plan : workAt(plan, at);
  if (!owner) return;
  Object.assign(owner, { gone: true });
  const issue = reference(plan, at.repo, at.number, plan.request.repo);
  recordRule(turn, `took ${issue} as closed`, "The issue was deleted or transferred.");
}

export function withdraw(child: Child): void {
  child.closed = true;
  // Merging its pull request can close the issue too, and the two webhooks come in any order.
  if (child.pull) Object.assign(child.pull, { stale: true, discussionStale: true });
}

/** Goes on without a child that a person has taken out of the plan. What was built on it must be decided by a person too. */
export function abandon(turn: Turn, child: Child): void {
  const { plan } = turn;
  cancel(turn, child);
  for (const other of plan.children) {
    if (other.end || !other.dependsOn.includes(child.id)) continue;
    other.dependsOn = [...new Set([...other.dependsOn, ...child.dependsOn])].filter(
      (id) => id !== child.id,
    );
    dropJob(turn, other);
    if (child.takenOut?.done) continue;
    recordRule(
      turn,
      `stopped ${nameOf(plan, other)}`,
      `Its dependency ${nameOf(plan, child)} was taken out of the plan.`,
    );
    park(turn, other, { cause: "orphaned", dependency: nameOf(plan, child) });
  }
  const { by, done } = child.takenOut ?? {};
  // The final review still holds the plan to the criteria of a child that is said to be done.
  const satisfied = done
    ? child.satisfies
    : liveChildren(plan).flatMap(({ satisfies }) => satisfies);
  const issue = child.repo === plan.request.repo ? child.issue?.number : undefined;
  for (const criterion of child.satisfies.filter((one) => !satisfied.includes(one))) {
    const rationale = `${by ? roleName(by) : "A person"} took "${child.title}" out of the plan.`;
    plan.descoped.push({ criterion, rationale, wanted: { title: criterion, body: "" }, issue });
  }
  // With no child left, the plan PR stays, to say that there is nothing to merge.
  if (liveChildren(plan).length > 0) arrangePlanPulls(turn);
}

/** A pull request tells of the deletion of its own branch, by closing. A plan branch may have none yet. */
export function noteBranchDeleted(
  turn: Turn,
  { repo, branch, head }: FactOf<"branch-deleted">,
): void {
  const work = planPullIn(turn.plan, repo);
  if (!work?.branchExists || branch !== planBranch(turn.plan, repo) || work.pull) return;
  Object.assign(work, { branchExists: false, lostHead: head });
  park(turn, work, { cause: "branch-deleted", branch });
}
