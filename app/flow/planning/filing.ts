import { childIssueBody, followUpIssue } from "../../views/issue.ts";
import { plainTitle } from "../../views/markdown.ts";
import { dependenciesOf, planBranch, repoOf } from "../lookup.ts";
import type { Plan, Planning } from "../plan.ts";
import { digest } from "../show.ts";
import { requirementsOf } from "../spec/requirements.ts";
import type { Reports, Turn } from "../turn.ts";
import type { Child, Work } from "../work-state.ts";

/** Puts the plan on GitHub: its branches, a sub-issue for each child, and the follow-ups. */
export function advanceFiling(turn: Turn): void {
  const { plan } = turn;
  for (const pull of plan.planPulls) {
    if (pull.branchExists || pull.stop || pull.end) continue;
    turn.askOnce(pull, "ensure-branch", {
      branch: planBranch(plan, pull.repo),
      from: pull.lostHead
        ? { commit: pull.lostHead }
        : { branch: repoOf(plan, pull).defaultBranch },
    });
  }
  for (const child of plan.children) {
    if (!child.inline && !child.end) fileChild(turn, child);
  }
  const unfiled = plan.descoped.find(({ issue }) => issue === undefined);
  if (
    unfiled &&
    plan.planning.stop?.cause !== "github" &&
    !turn.awaits(plan.planning, "file-follow-up")
  ) {
    const existing = "number" in unfiled.wanted ? unfiled.wanted.number : undefined;
    turn.ask(plan.planning, "file-follow-up", {
      criterion: unfiled.criterion,
      existing,
      ...followUpIssue(plan, unfiled),
    });
  }
}

function textDigest(plan: Plan, child: Child): string {
  const { body, acceptance_criteria, footprint } = child.planned;
  return digest([body, acceptance_criteria, footprint, ...requirementsOf(plan, child)]);
}

function fileChild(turn: Turn, child: Child): void {
  const { plan } = turn;
  const { issue, repo } = child;
  if (!issue) {
    if (child.stop || turn.awaits(child, "file-issue")) return;
    child.filed = textDigest(plan, child);
    return turn.ask(child, "file-issue", {
      title: plainTitle(child.title),
      body: childIssueBody(plan, child),
      parentId: plan.request.id,
    });
  }
  if (child.filed !== textDigest(plan, child)) {
    child.filed = textDigest(plan, child);
    turn.send(repo, "edit-issue", { number: issue.number, body: childIssueBody(plan, child) });
  }
  const blockers = blockersOf(plan, child);
  for (const blockerId of new Set([...blockers, ...child.linked])) {
    const linked = blockers.includes(blockerId);
    if (linked !== child.linked.includes(blockerId))
      turn.send(repo, "link-blocker", { number: issue.number, blockerId, linked });
  }
  child.linked = blockers;
}

function blockersOf(plan: Plan, child: Child): number[] {
  return dependenciesOf(plan, child).flatMap(({ issue }) => issue?.id ?? []);
}

export const filingReports: Pick<Reports<Work>, "ensure-branch"> &
  Pick<Reports<Child>, "file-issue"> &
  Pick<Reports<Planning>, "file-follow-up"> = {
  "ensure-branch"(_turn, work) {
    work.lostHead = undefined;
    if (work.kind === "plan-pull") work.branchExists = true;
  },
  "file-issue"(_turn, child, issue) {
    child.issue = issue;
  },
  "file-follow-up"({ plan }, _planning, { criterion, number }) {
    for (const row of plan.descoped) if (row.criterion === criterion) row.issue = number;
  },
};
