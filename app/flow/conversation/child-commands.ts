import { priorityIn } from "../../../contracts/priority.ts";
import { tryWaitingFor } from "../building/prerequisites.ts";
import type { Place } from "../fact.ts";
import { isRequest, workAt, worksOf } from "../lookup.ts";
import type { Plan } from "../plan.ts";
import { currentName } from "../reach/sites.ts";
import { noteDecided } from "../stewardship/oversight.ts";
import type { Child, Work } from "../work-state.ts";
import type { Obey } from "./commands.ts";
import { childAt, ENDED, takeOut } from "./control.ts";
import { directionsIn } from "./planning-commands.ts";
import { wake } from "./remarks.ts";
import { restart } from "./resuming.ts";

/** A plan's only child has no issue, and goes by the request's. */
export function amendedAt(plan: Plan, at: Place): Child | undefined {
  const only = plan.children.find(({ inline, end }) => inline && !end);
  return isRequest(plan, at) ? only : childAt(plan, at);
}

export const amend: Obey = ({ plan }, said) => {
  const child = amendedAt(plan, said.at);
  if (!child)
    return "Give that on the issue of the child to amend. For the whole plan, use `/replan <text>`.";
  if (child.end) return ENDED;
  if (!said.command.text) return "Say what should be different: `/planloom amend <text>`.";
  plan.planning.orders.push({ kind: "amend", work: child.id, directions: directionsIn(said) });
  noteDecided(plan, child, "task", said);
  wake(plan, child);
  return undefined;
};

export const close: Obey = ({ plan }, said) => {
  const child = childAt(plan, said.at);
  if (!child) return "Give that on the issue of the child whose work is done already.";
  if (child.end || child.closed) return ENDED;
  takeOut(child, said, { done: true });
  return undefined;
};

export const priority: Obey = ({ plan }, said) => {
  const { at, command } = said;
  const level = priorityIn(`priority ${command.text.split("\n", 1).join("")}`);
  if (level === undefined)
    return "Give a priority from 0, the most urgent, to 4: `/planloom priority 1`.";
  const subject = childAt(plan, at) ?? plan;
  subject.priority = level;
  noteDecided(plan, subject, "priority", said);
  return undefined;
};

/** Runs `change` for each issue that the command names, and each piece of work that it is about. */
function overLinks(
  change: (plan: Plan, work: Work, number: number, at: Place) => string | undefined,
): Obey {
  return ({ plan }, said) => {
    const { at, command } = said;
    const named = [
      ...command.text.matchAll(
        /(?:^|[\s,])(?:(?:https?:\/\/[^/\s]+\/)?([\w.-]+\/[\w.-]+)(?:#|\/(?:issues|pull)\/)|#?)(\d+)\b/g,
      ),
    ];
    if (named.length === 0) return `Name the issue: \`/planloom ${command.verb} #12\`.`;
    if (
      named.some(
        ([, repo]) => repo && repo.toLowerCase() !== currentName(plan, at.repo).toLowerCase(),
      )
    )
      return "Work can wait only for an issue of its own repository.";
    const child = childAt(plan, at);
    if (child?.end) return ENDED;
    const here = worksOf(plan).filter(({ repo, end }) => repo === at.repo && !end);
    if (here.length === 0)
      return "There is no work yet that could wait. Try again once the plan is filed.";
    const numbers = named.map(([, , number]) => Number(number));
    if (!child && numbers.some((number) => workAt(plan, { ...at, number })))
      return "Give that on the issue of the child that should wait.";
    const hints = (child ? [child] : here).flatMap((work) =>
      numbers.map((number) => {
        const hint = change(plan, work, number, at);
        if (!hint) noteDecided(plan, work, `link ${number}`, said);
        return hint;
      }),
    );
    return hints.includes(undefined) ? undefined : hints[0];
  };
}

export const link = overLinks((plan, work, number, at) => {
  const reason = tryWaitingFor(plan, work, number, at);
  return reason && `This cannot wait for #${number}: ${reason}.`;
});

export const unlink = overLinks((plan, work, number) => {
  const sibling = workAt(plan, { repo: work.repo, number });
  const isSibling =
    work.kind === "child" && sibling !== undefined && work.dependsOn.includes(sibling.id);
  if (!isSibling && work.waitsFor.every((one) => one.number !== number))
    return `This does not wait for #${number}.`;
  if (isSibling) work.dependsOn = work.dependsOn.filter((id) => id !== sibling.id);
  work.waitsFor = work.waitsFor.filter((one) => one.number !== number);
  if (work.stop?.cause === "default-branch") restart(plan, work);
  return undefined;
});
