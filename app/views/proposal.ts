import { pathsOf } from "../../contracts/footprint.ts";
import type { Criterion } from "../../contracts/probe.ts";
import { combine, type Member } from "../../contracts/roles/planner/combine.ts";
import { followUpOf, type ProposedPlan } from "../../contracts/roles/planner/contract.ts";
import { count } from "../../contracts/text.ts";
import { workById } from "../flow/lookup.ts";
import type { Plan, PlanOrder } from "../flow/plan.ts";
import { situationOf } from "../flow/planning/adopt.ts";
import { requirementsVerified } from "../flow/spec/requirements.ts";
import { nameOf } from "./links.ts";
import { blocks, bullets, code, inline, prose, section } from "./markdown.ts";
import { requirementsList } from "./matrix.ts";

/** A proposal in full, with what it would do to the plan as it stands. */
export function proposalView(plan: Plan, order: PlanOrder, proposal: ProposedPlan): string {
  const situation = situationOf(plan, order);
  const members = combine(proposal, situation);
  const kept = members.filter(({ at }) => at === undefined);
  const dropped = situation.current_children.filter((child) =>
    members.every(({ id, title }) => id !== child.id || title !== child.title),
  );
  const descoped = proposal.descoped.map((row) => {
    const followUp = followUpOf(row);
    const where =
      "number" in followUp ? `#${followUp.number}` : `a new issue, “${inline(followUp.title)}”`;
    return `${inline(plan.request.criteria[row.criterion - 1] ?? `Criterion ${row.criterion}`)}: ${inline(row.rationale, 1000)} Follow-up: ${where}.`;
  });
  const { prerequisite } = order;
  return blocks(
    prerequisite &&
      `**Why:** the implementer of ${nameOf(plan, workById(plan, prerequisite.work))} ${prerequisite.kind === "blocking" ? "waits for" : "asks for a follow-up"}: ${inline(prerequisite.description, 2000)}`,
    prose(proposal.rationale),
    proposal.overlap_considered && `**Open work:** ${inline(proposal.overlap_considered, 2000)}`,
    ...members
      .filter(({ at }) => at !== undefined)
      .map((member) => memberView(plan, member, members)),
    section(
      "Kept as they are",
      bullets(kept.map(({ title, landed }) => inline(title) + (landed ? " (landed)" : ""))),
    ),
    section("Cancelled", bullets(dropped.map(({ title }) => inline(title)))),
    section("Left out", bullets(descoped)),
  );
}

function memberView(plan: Plan, member: Member, members: readonly Member[]): string {
  const after = member.depends_on.map(
    (id) => `“${inline(members.find((other) => other.id === id)?.title ?? id)}”`,
  );
  const override = member.priority_override;
  const facts = [
    count(member.points, "point"),
    member.repo !== plan.request.repo && `in ${inline(member.repo)}`,
    after.length > 0 && `after ${after.join(", ")}`,
    override && `priority ${override.value}${override.reason && ` (${inline(override.reason)})`}`,
    pathsOf(member.footprint).map(code).join(", "),
  ];
  return blocks(
    `### ${inline(member.title)}`,
    facts.filter(Boolean).join(" · "),
    prose(member.body),
    requirementsList(requirementsVerified(plan, member)),
    bullets(member.acceptance_criteria.map(criterionView)),
  );
}

export function criterionView(criterion: Criterion): string {
  if (typeof criterion === "string") return inline(criterion, 2000);
  const { workflow, file, command } = criterion.probe;
  const how = workflow
    ? `the workflow ${code(workflow)} passes`
    : file
      ? `${code(file)} exists`
      : command
        ? `${code(command)} succeeds`
        : "a person checks it";
  return `${inline(criterion.text, 2000)} _(after the merge: ${how})_`;
}
