import { isQuestion } from "../../../contracts/role.ts";
import type { DrafterTask } from "../../../contracts/roles/spec_drafter/contract.ts";
import { nextSpec } from "../../../contracts/roles/spec_drafter/next-spec.ts";
import { specReviewer } from "../../../contracts/roles/spec_reviewer/contract.ts";
import type { Spec } from "../../../contracts/spec/spec.ts";
import { rejectionMessage } from "../../../contracts/validate.ts";
import { park, parkUnfinished } from "../conversation/park.ts";
import { commonTask, type JobRule } from "../jobs/lifecycle.ts";
import { planSource, required } from "../lookup.ts";
import type { Plan, Planning } from "../plan.ts";
import { noteRoles, wantsDedupe } from "../planning/planning.ts";
import { holdingFor, openFindings, suppress, suppressedFindings } from "./findings.ts";
import { defectIn, draftOf, isSameSpec, roundOf, versionOf, type SpecVersion } from "./state.ts";

const TOLERATED = "A person approved the spec with this finding open.";

type Brief = Omit<DrafterTask, keyof ReturnType<typeof commonTask> | "open_work">;

/** What the drafter is asked. It stays so while the job runs, since new directions drop the job. */
function briefFor(plan: Plan): Brief {
  const [order] = plan.planning.orders;
  const round = required(roundOf(plan), "the spec's round");
  const draft = draftOf(plan, round);
  const defect = defectIn(order);
  const firstMode = !draft ? "draft" : defect && round.draft === undefined ? "scoped" : "amend";
  return {
    mode: round.drafted ? "revise" : firstMode,
    spec: draft?.spec,
    suppressed: (draft ? suppressedFindings(draft) : []).map(({ finding, reason = TOLERATED }) => ({
      ...finding,
      reason,
    })),
    directions: (order?.directions ?? []).map(({ comment, author = "" }) => ({
      text: comment,
      author,
    })),
    open_findings: round.drafted && draft ? openFindings(draft) : [],
    cited: defect?.requirements ?? [],
    evidence: defect?.evidence,
  };
}

function isFirstDraft(plan: Plan): boolean {
  const [order] = plan.planning.orders;
  return order?.kind === "new" && order.spec?.draft === undefined && wantsDedupe(order);
}

const spec: JobRule<"spec", Planning> = {
  needs: (plan) => ({ from: planSource(plan, plan.request.repo), openWork: isFirstDraft(plan) }),

  describe(plan, planning, { openWork }) {
    // The binding requirements would stand beside those of the draft.
    const {
      requirements: _r,
      glossary: _g,
      inputs: _i,
      outputs: _o,
      ...task
    } = commonTask(plan, planning);
    return {
      dedupe: isFirstDraft(plan),
      task: { ...task, ...briefFor(plan), open_work: openWork },
    };
  },

  finish(turn, planning, outcome) {
    const { plan } = turn;
    const { result, notes: { duplicates = [], spec_review: review } = {} } = outcome;
    noteRoles(planning, outcome);
    if (duplicates.length > 0)
      return park(turn, planning, { cause: "duplicate-request", duplicates });
    if (!result || isQuestion(result)) return parkUnfinished(turn, planning, outcome);
    const brief = briefFor(plan);
    const next = nextSpec(brief, result);
    if (!next.ok) {
      const detail = rejectionMessage(next.findings);
      return park(turn, planning, { cause: "bad-artifact", detail, runUrl: outcome.runUrl });
    }

    const round = required(roundOf(plan), "the spec's round");
    const base = draftOf(plan, round);
    const isNew = !base || !isSameSpec(base.spec, next.spec);
    const draft = isNew ? addVersion(plan, next.spec, base) : base;
    // A reason was given for the text that the drafter saw, which its own patches may have changed.
    const added = next.suppressed.map(({ reason, ...finding }) =>
      suppress(brief.spec ?? next.spec, finding, reason),
    );
    draft.suppressions = holdingFor(next.spec, [...(base?.suppressions ?? []), ...added]);
    if (isNew) draft.summary = result.summary;
    if (review || brief.mode === "amend") draft.reviewed = review?.findings;
    if (review) closeGap(plan);
    Object.assign(round, {
      draft: draft.version,
      drafted: true,
      revisions: round.revisions + Number(brief.mode === "revise"),
      stalled: brief.mode !== "amend" && (!isNew || goesBack(plan, draft)),
    });
  },
};

export const specJobs = { spec };

function addVersion(plan: Plan, text: Spec, parent: SpecVersion | undefined): SpecVersion {
  const versions = ((plan.spec ??= {}).versions ??= []);
  const added = {
    version: versions.length + 1,
    parent: parent?.version,
    spec: text,
    suppressions: [],
  };
  versions.push(added);
  return added;
}

/** Two findings can each undo the other's fix. */
function goesBack(plan: Plan, { parent, spec: text }: SpecVersion): boolean {
  for (let one = versionOf(plan, parent); one; one = versionOf(plan, one.parent))
    if (isSameSpec(one.spec, text)) return true;
  return false;
}

/** No work went on without the reviewer, unless a version has bound unreviewed. */
function closeGap(plan: Plan): void {
  if (!plan.spec?.versions?.some(({ bound, reviewed }) => bound && !reviewed))
    plan.gaps = plan.gaps.filter((role) => role !== specReviewer.name);
}
