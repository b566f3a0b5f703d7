import { ancestors } from "../../../contracts/graph.ts";
import { nameOf, reference } from "../../views/links.ts";
import { park } from "../conversation/park.ts";
import type { Place } from "../fact.ts";
import {
  graphOf,
  isRequest,
  issueNumberOf,
  planPullIn,
  repoOf,
  workAt,
  worksOf,
} from "../lookup.ts";
import type { Plan } from "../plan.ts";
import { nameIn } from "../reach/sites.ts";
import { recordRule } from "../stewardship/rules.ts";
import type { Reports, Turn } from "../turn.ts";
import type { Work } from "../work-state.ts";

const CYCLE = "it waits for this work, so waiting for it would be a cycle";

/** Makes a piece of work wait for the code of an issue in its repository. */
export function waitFor(plan: Plan, work: Work, number: number): void {
  const reason = tryWaitingFor(plan, work, number);
  if (reason) refuse(work, number, reason);
}

/** Returns the reason, if it cannot. */
export function tryWaitingFor(
  plan: Plan,
  work: Work,
  number: number,
  linkedAt?: Place,
): string | undefined {
  const at = { repo: work.repo, number };
  const sibling = workAt(plan, at);
  if (!sibling && !isRequest(plan, at)) {
    if (work.waitsFor.every((one) => one.number !== number))
      work.waitsFor.push({ number, stale: true, linkedAt });
    return undefined;
  }
  if (sibling?.kind !== "child" || sibling === work) return CYCLE;
  if (sibling.end === "cancelled") return "it was cancelled";
  if (work.kind === "plan-pull") return undefined;
  if (ancestors(graphOf(plan.children), sibling.id).includes(work.id)) return CYCLE;
  work.dependsOn = [...new Set([...work.dependsOn, sibling.id])];
  return undefined;
}

function refuse(work: Work, number: number, reason: string): void {
  work.feedback.push({
    source: "plan",
    comment: `This work cannot wait for #${number}: ${reason}. Go on without it, or ask a question.`,
  });
}

/** Whether work still makes sense without what it has waited for is not for its implementer to decide. */
function orphan(turn: Turn, work: Work, number: number, because: string): void {
  const { plan } = turn;
  const dependency = reference(plan, work.repo, number, plan.request.repo);
  recordRule(turn, `stopped ${nameOf(plan, work)}`, `It waited for ${dependency}, but ${because}.`);
  refuse(work, number, because);
  park(turn, work, { cause: "orphaned", dependency, because });
}

/** Returns whether the work must wait: for the planner, or until others' code is in its base. */
export function awaitsPrerequisites(turn: Turn, work: Work): boolean {
  const { plan } = turn;
  for (const prerequisite of work.waitsFor) {
    if (!prerequisite.stale || turn.awaits(work, "check-prerequisite")) continue;
    prerequisite.stale = false;
    turn.ask(work, "check-prerequisite", {
      number: prerequisite.number,
      blocked: issueNumberOf(plan, work),
      link: !prerequisite.linked,
    });
    prerequisite.linked = true;
  }
  const planPull = planPullIn(plan, work.repo);
  const arrived =
    work.waitsFor.every(({ merged }) => merged) &&
    (work === planPull || !(planPull?.behind || planPull?.conflict));
  if (work.waitsFor.length > 0 && arrived) {
    work.waitsFor = [];
    if (work.kind === "child") work.rebases += 1;
  }
  const isPlannedFor = plan.planning.orders.some((order) =>
    order.kind === "amend"
      ? order.work === work.id
      : order.prerequisite?.work === work.id && order.prerequisite.kind === "blocking",
  );
  return isPlannedFor || work.waitsFor.length > 0;
}

export function recheckPrerequisites({ plan }: Turn): void {
  for (const prerequisite of worksOf(plan).flatMap(({ waitsFor }) => waitsFor))
    prerequisite.stale ||= !prerequisite.merged;
}

export const prerequisiteReports: Reports<Work> = {
  "check-prerequisite"(turn, work, found) {
    const { plan } = turn;
    const prerequisite = work.waitsFor.find(({ number }) => number === found.number);
    if (!prerequisite) return;
    if (found.state === "refused") {
      work.waitsFor = work.waitsFor.filter((other) => other !== prerequisite);
      const reason = found.reason ?? CYCLE;
      if (prerequisite.awaited && found.reason) return orphan(turn, work, found.number, reason);
      if (!prerequisite.linkedAt) return refuse(work, found.number, reason);
      const { repo, number } = prerequisite.linkedAt;
      const isLast = worksOf(plan).every(({ waitsFor }) =>
        waitsFor.every((one) => one.number !== found.number),
      );
      if (isLast)
        turn.send(repo, "comment", {
          number,
          body: `This cannot wait for #${found.number}: ${reason}.`,
        });
      return;
    }
    // What happened to the other plan before we knew to listen for it has to be looked up.
    prerequisite.stale ||= found.request !== prerequisite.request;
    prerequisite.request = found.request;
    if (found.state === "waiting") {
      prerequisite.awaited = true;
      return;
    }
    if (prerequisite.awaited && !prerequisite.merged)
      recordRule(
        turn,
        `let ${nameOf(plan, work)} go on`,
        `Its prerequisite #${found.number} is done.`,
      );
    Object.assign(prerequisite, { merged: true, stale: false });
    const planPull = planPullIn(plan, work.repo);
    if (planPull) planPull.behind = true;
  },
};

/** The plan among `plans` that an issue or a pull request belongs to. */
export function ownerOf(plans: readonly Plan[], repoId: number, number: number): Plan | undefined {
  return plans.find((plan) => {
    const at = { repo: nameIn(plan, repoId) ?? "", number };
    return isRequest(plan, at) || workAt(plan, at);
  });
}

/** The issues and pull requests for whose code a plan still waits. */
export function awaitedBy(plan: Plan): { repoId: number; number: number }[] {
  return worksOf(plan)
    .filter(({ end }) => !end)
    .flatMap((work) =>
      work.waitsFor.flatMap(({ number, merged }) =>
        merged ? [] : [{ repoId: repoOf(plan, work).id, number }],
      ),
    );
}
