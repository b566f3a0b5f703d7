import { pathsOf } from "../../contracts/footprint.ts";
import type { Repair } from "../../contracts/roles/assembly_fixer/contract.ts";
import type { DescopedCriterion, Plan } from "../flow/plan.ts";
import { requirementsVerified } from "../flow/spec/requirements.ts";
import type { Child, Work } from "../flow/work-state.ts";
import { reference } from "./links.ts";
import { blocks, bullets, code, fit, inline, plainTitle, prose, section } from "./markdown.ts";
import { requirementsList } from "./matrix.ts";
import { criterionView } from "./proposal.ts";

export function childIssueBody(plan: Plan, { planned, repo }: Child): string {
  const { request, planning } = plan;
  const body = blocks(
    prose(planned.body),
    section("Requirements", requirementsList(requirementsVerified(plan, planned))),
    section("Acceptance criteria", bullets(planned.acceptance_criteria.map(criterionView))),
    section("Expected files", bullets(pathsOf(planned.footprint).map(code))),
    `Planned by Planloom as part of ${reference(plan, request.repo, request.number, repo)}.`,
  );
  return fit(body, planning.lastRunUrl);
}

export function followUpIssue(
  { request, planning }: Plan,
  { criterion, rationale, wanted }: DescopedCriterion,
): { title: string; body: string } {
  const { title, body } = "title" in wanted ? wanted : { title: criterion, body: "" };
  const text = blocks(
    prose(body),
    `The plan for #${request.number} leaves this out:`,
    prose(rationale),
    section("Acceptance criteria", bullets([inline(criterion, 2000)])),
  );
  return { title: plainTitle(title), body: fit(text, planning.lastRunUrl) };
}

export function faultIssue(
  plan: Plan,
  work: Work,
  repair: Extract<Repair, { kind: "fix_default_branch" | "capability_gap" }>,
): { title: string; body: string } {
  const text = blocks(
    prose(repair.body),
    section("Failing tests", bullets("tests" in repair ? repair.tests.map(code) : [])),
    section("Evidence", prose(repair.rationale)),
    `Planloom met this while working on ${reference(plan, plan.request.repo, plan.request.number, work.repo)}.`,
  );
  return { title: plainTitle(repair.title), body: fit(text, work.lastRunUrl) };
}
