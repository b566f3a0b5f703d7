import type { SpecDefect } from "../../contracts/roles/implementer/spec.ts";
import { workById } from "../flow/lookup.ts";
import type { Plan } from "../flow/plan.ts";
import { isSpecFirst } from "../flow/planning/modes.ts";
import { openFindings, suppressedFindings } from "../flow/spec/findings.ts";
import { defectIn, draftOf, roundOf, type SpecVersion } from "../flow/spec/state.ts";
import type { Work } from "../flow/work-state.ts";
import { nameOf } from "./links.ts";
import { blocks, bullets, fit, inline, section } from "./markdown.ts";
import { specChanges, specFindings, specTables } from "./spec.ts";

/** All that a person needs to judge a version, with what is wrong with it first. */
export function draftView(plan: Plan, draft: SpecVersion): string {
  const [order] = plan.planning.orders;
  const defect = defectIn(order);
  const earlier = (plan.spec?.versions ?? []).filter(({ version }) => version < draft.version);
  const baseline = plan.spec?.binding ?? earlier.findLast(({ shown }) => shown);
  const notes = [...earlier, draft].flatMap(({ version, summary }) =>
    summary && version > (baseline?.version ?? 0)
      ? `Version ${version}: ${inline(summary, 1500)}`
      : [],
  );
  const aside = suppressedFindings(draft);
  const tolerated = aside.flatMap(({ finding, reason }) => (reason ? [] : finding));
  const reasoned = aside.flatMap(({ finding, reason }) => (reason ? { ...finding, reason } : []));
  const findings = specFindings([...openFindings(draft), ...tolerated], reasoned);
  return blocks(
    order?.kind === "amend" && defect && defectLine(plan, workById(plan, order.work), defect),
    !draft.reviewed &&
      "**The spec reviewer gave no result**, so nobody has checked that the formulas say what the words and the request say.",
    findings || (draft.reviewed && "Neither the solver nor the spec reviewer found a fault."),
    baseline && specChanges(baseline.spec, draft.spec, baseline.version),
    specTables(draft.spec),
    section("The drafter's notes", bullets(notes)),
  );
}

/** Written before the amendment binds. */
export function amendedMessage(
  plan: Plan,
  reporter: Work,
  defect: SpecDefect,
  draft: SpecVersion,
): string {
  const { binding } = plan.spec ?? {};
  const requirements = draft.spec.requirements.filter(({ id }) => defect.requirements.includes(id));
  const body = blocks(
    `@${plan.startedBy} version ${draft.version} of the spec now binds. It changes only what the report below cites, and has no new finding, so it needed no approval. To change it again, comment \`/replan <text>\`.`,
    defectLine(plan, reporter, defect),
    binding && specChanges(binding.spec, draft.spec, binding.version),
    specTables({ ...draft.spec, requirements, witnesses: [] }),
  );
  return fit(body, plan.planning.lastRunUrl);
}

export function unchangedMessage({ spec }: Plan): string {
  return `The spec's drafter found nothing to change, so version ${spec?.binding?.version} stands, and your directions go to the planner.`;
}

function defectLine(plan: Plan, reporter: Work, { requirements, evidence }: SpecDefect): string {
  return `The implementer of ${nameOf(plan, reporter)} reported a defect in ${inline(requirements.join(", "))}: ${inline(evidence, 1000)}`;
}

/** For the status comment. */
export function specProgress(plan: Plan): string | false {
  if (!isSpecFirst(plan)) return false;
  const binding = plan.spec?.binding;
  const parts = [binding && `version ${binding.version} binds`, !plan.end && stageOf(plan)].filter(
    Boolean,
  );
  return parts.length > 0 && `**Spec:** ${parts.join(" · ")}`;
}

function stageOf(plan: Plan): string | undefined {
  const round = roundOf(plan);
  if (!round) return undefined;
  const draft = draftOf(plan, round);
  if (!draft) return "being drafted";
  const name = `version ${draft.version}`;
  if (!round.drafted) return `${name} is being amended`;
  if (!draft.solved) return `${name} is with the solver`;
  if (plan.planning.stop?.cause === "spec-conflict") return `${name} has a conflict`;
  return round.shown ? `${name} waits for \`/approve\`` : `${name} is being revised`;
}
