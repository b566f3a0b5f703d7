import { count } from "../../contracts/text.ts";
import type { HeldCode } from "../flow/building/clearance.ts";
import { approvalsNeeded, mergesItself } from "../flow/integration/ready.ts";
import { currentReview, repoOf, rulesFor } from "../flow/lookup.ts";
import type { Delay, Order, Plan } from "../flow/plan.ts";
import { hasLateChecks } from "../flow/review/checks.ts";
import { isUnproved } from "../flow/review/qa-state.ts";
import type { Work } from "../flow/work-state.ts";
import { nameOf, reference } from "./links.ts";
import { blocks, bullets, fit, inline, prose, utcMinute } from "./markdown.ts";
import { rulingsTable } from "./matrix.ts";
import { whyUnproved } from "./qa.ts";
import { criteriaTable } from "./review.ts";
import { STOP_VARIABLE } from "./workflow.ts";

const CHANGES = "For changes, comment `/refer-back <text>` on";

/** For one pull request, or for several that are to be merged in the given order. */
export function readyMessage(plan: Plan, works: readonly Work[]): string {
  const link = ({ repo, pull }: Work): string =>
    reference(plan, repo, pull?.number ?? 0, plan.request.repo);
  const [only] = works.length === 1 ? works : [];
  const state = works.every((work) => mergesItself(plan, work))
    ? "reviewed and green, and will be merged once approved"
    : "reviewed, green and ready for you to merge";
  const needs = works.flatMap((work) => {
    const approvals = approvalsView(plan, work);
    return approvals ? [`${only ? "It" : link(work)} ${approvals}.`] : [];
  });
  return [
    `@${plan.startedBy}`,
    only
      ? `${nameOf(plan, only)} is ${state}.`
      : `the plan PRs are ${state}, in this order: ${works.map(link).join(", then ")}.`,
    ...needs,
    ...works
      .filter(isUnproved)
      .map(
        (work) =>
          `**QA has not passed ${only ? "it" : link(work)}** (${whyUnproved(work)}), so the decision is yours.`,
      ),
    `${CHANGES} ${only ? "it" : "one of them"}.`,
  ].join(" ");
}

export function approvalsView(plan: Plan, work: Work): string | false {
  const needed = approvalsNeeded(plan, work);
  const { codeOwners } = rulesFor(plan, work);
  if (needed === 0)
    return codeOwners && work.pull?.approvals === 0 && "needs the approval of any code owners";
  return `needs ${count(needed, work.pull?.approvals ? "more approval" : "approval")}${codeOwners ? ", code owners included" : ""}`;
}

export function waitMessage({ startedBy }: Plan, work: Work, awaited: readonly string[]): string {
  const people = new Set([...(work.pull?.heldBy ?? []), startedBy]);
  return `${[...people].map((login) => `@${login}`).join(" ")} the agents are done with this, and it now waits for ${inline(awaited.join(" and "), 1000)}.${hasLateChecks(work) ? " Comment `/retry` to start CI again with an empty commit." : ""}`;
}

export function noopMessage(work: Work, reason: string): string {
  const verdict = currentReview(work)?.verdict;
  return fit(
    blocks(
      "Nothing needed to change, and a reviewer confirmed it.",
      prose(reason),
      verdict && rulingsTable(verdict),
      verdict && criteriaTable(verdict),
    ),
    work.lastRunUrl,
  );
}

/** For work that was asked for and had not been planned when the plan was merged. */
export function droppedOrdersMessage(
  { startedBy }: Plan,
  orders: readonly Order[],
): string | false {
  const wishes = orders.flatMap((order) =>
    order.kind === "amend"
      ? []
      : [
          ...order.directions.map(({ comment }) => comment),
          order.prerequisite?.description ?? [],
        ].flat(),
  );
  return (
    wishes.length > 0 &&
    blocks(
      `@${startedBy} the plan was merged before this was planned. Open a new request if you still want it:`,
      bullets(wishes.map((wish) => inline(wish, 2000))),
    )
  );
}

export function switchedOffMessage({ startedBy }: Plan, repo: string): string {
  return `@${startedBy} Planloom has paused, because its workflow in ${repo} skipped a job. That is what the Actions variable \`${STOP_VARIABLE}\` does.\n\n**Next:** delete that variable, then comment \`/resume\`.`;
}

export function delayView({ until, cause }: Delay): string {
  const time = utcMinute(until);
  if (cause === "provider")
    return `The model's provider is refusing requests, so no job starts before ${time}.`;
  return `The installation has reached \`limits.${cause}_per_day\`, so no job starts before ${time}.`;
}

export function delayMessage({ startedBy }: Plan, delay: Delay): string {
  return `@${startedBy} ${delayView(delay)}\n\n**Next:** nothing; the plan goes on by itself. To go on sooner, raise that limit in the settings.`;
}

export function clearanceMessage(plan: Plan, held: readonly HeldCode[]): string {
  const rows = held.map(
    ({ work, base, head }) =>
      `[${nameOf(plan, work).replace(/ \(\S+\)$/, "")}](${repoOf(plan, work).url}/compare/${base}...${head})`,
  );
  return blocks(
    `@${plan.startedBy} this code waits for your approval. Once it is on a branch your CI runs it, with the repository's secrets.`,
    bullets(rows),
    "**Next:** read each change, then comment `/approve`. That covers this exact code and no later change. For changes, use `/refer-back <text>`.",
  );
}

export function forgottenMessage({ startedBy }: Plan): string {
  return `@${startedBy} Planloom was working on this, but its database has no record of that plan.\n\n**Next:** comment \`/resume\` to plan what is left, starting from the plan branch. Issues and pull requests of the earlier plan are taken up where a child has the same title; close any others.`;
}

export function alteredMessage(login: string): string {
  return `@${login} somebody edited this request after you asked for a plan, and before Planloom saw it. Nothing was started.\n\n**Next:** read it as it is now, then comment \`/plan\`.`;
}
