import type { Product } from "../../contracts/artifact.ts";
import { coerce } from "../../contracts/coerce.ts";
import type { JobOf } from "../../contracts/job.ts";
import { isQuestion, type Asked } from "../../contracts/role.ts";
import { dedupe, type Duplicate } from "../../contracts/roles/dedupe/contract.ts";
import { parityLens } from "../../contracts/roles/lens/parity.ts";
import { planReviewer } from "../../contracts/roles/plan_reviewer/contract.ts";
import {
  followUpOf,
  isTrivial,
  planner,
  proposedPlan,
  type PlannerTask,
  type ProposedPlan,
} from "../../contracts/roles/planner/contract.ts";
import type { Concern } from "../../contracts/roles/reviewer/contract.ts";
import { shapeOf } from "../../contracts/shape.ts";
import type { Task } from "../../contracts/task.ts";
import { JobStopped } from "../job-stopped.ts";
import { sideBySide } from "../review/fan-out.ts";
import { openReference, PARITY, type Reference } from "../review/parity.ts";
import { consult, runRole } from "../run-role.ts";
import type { Session } from "../session.ts";

/** How often a plan that its reviewer rejects goes back to the planner. */
const MAX_RETURNS = 3;

/** The rest is left for the planner to answer. */
const PARITY_SHARE = { time: 0.5, money: 0.5 };

export async function plan(opened: Session, job: JobOf<"plan">): Promise<Product> {
  const { task } = job;
  const elsewhere = new Map(
    Object.entries(job.trees).map(([repo, paths]) => [repo, new Set(paths)]),
  );
  const session = { ...opened, elsewhere };

  const reference = session.settings.phases.parity
    ? await openReference(session, job.commit)
    : undefined;

  const wanted = task.prerequisite
    ? { title: "", body: task.prerequisite.description, acceptance_criteria: [] }
    : {};
  const duplicates = job.dedupe ? await findDuplicates(session, { ...task, ...wanted }) : [];
  if (duplicates.length > 0) {
    session.notes.duplicates = duplicates;
    return {};
  }

  try {
    const result = await planUntilApproved(session, task, reference);
    const linked = isQuestion(result) ? result : await linkFollowUps(session, task, result);
    session.notes.refused_plan = undefined;
    return { result: linked };
  } catch (error) {
    const payload =
      error instanceof JobStopped ? coerce(error.payload, shapeOf(proposedPlan)).value : undefined;
    session.notes.refused_plan = proposedPlan.safeParse(payload).data ?? session.notes.refused_plan;
    throw error;
  }
}

async function planUntilApproved(
  session: Session,
  first: PlannerTask,
  reference?: Reference,
): Promise<ProposedPlan | Asked> {
  let task = first;
  for (let returns = 0; ; returns += 1) {
    const proposal = await runRole(session, planner, task);
    if (isQuestion(proposal)) return proposal;
    // Should the job run out of time or money from here on, a person still gets this.
    session.notes.refused_plan = proposal;
    const trivial = isTrivial(proposal.children) && proposal.descoped.length === 0;
    const isReviewed =
      session.settings.phases.plan_review && !(returns === 0 && task.mode === "new" && trivial);
    const review = isReviewed
      ? await consult(session, planReviewer, { ...task, plan: proposal })
      : undefined;
    if (isQuestion(review)) return review;

    const latest = { ...proposal, ...review?.edited_plan };
    const differences = reference
      ? await differencesIn(session, reference, { ...first, plan: latest })
      : [];
    const rejection = review?.decision === "reject" ? review : undefined;
    const objections = [
      ...(rejection?.concerns ?? []),
      ...differences.flatMap(({ severity, comment }) => (severity === "minor" ? [] : comment)),
    ];
    if (objections.length === 0) {
      const remarks = [
        ...(review?.concerns ?? []).map((concern) => `The plan reviewer notes: ${concern}`),
        ...differences.map(({ comment }) => `It differs from the reference: ${comment}`),
      ];
      return { ...latest, rationale: [latest.rationale, ...remarks].join("\n\n") };
    }

    const unchanged =
      returns > 0 && JSON.stringify(proposal) === JSON.stringify(task.previous_plan);
    if (returns === MAX_RETURNS || unchanged) {
      session.notes.objections = [...(rejection ? [rejection.summary] : []), ...objections];
      return latest;
    }
    const concerns = objections.map((comment) => ({ source: "reviewer" as const, comment }));
    task = {
      ...first,
      cycle: returns + 1,
      previous_plan: latest,
      concerns: [...first.concerns, ...concerns],
    };
  }
}

async function differencesIn(
  session: Session,
  reference: Reference,
  task: PlannerTask & { plan: ProposedPlan },
): Promise<Concern[]> {
  const { result } = await sideBySide(session, [parityLens], PARITY_SHARE, (ask) =>
    reference.compare(ask, task),
  );
  if (!result) session.notes.gaps = [...(session.notes.gaps ?? []), PARITY];
  return result?.findings ?? [];
}

export async function findDuplicates(
  session: Session,
  task: Task & Pick<PlannerTask, "open_work">,
): Promise<Duplicate[]> {
  if (!session.settings.phases.dedupe || task.open_work.length === 0) return [];
  const found = await consult(session, dedupe, task);
  return !found || isQuestion(found) ? [] : found.duplicates;
}

/** A follow-up that is already in flight is linked, not filed again. */
async function linkFollowUps(
  session: Session,
  task: PlannerTask,
  proposal: ProposedPlan,
): Promise<ProposedPlan> {
  const descoped = [];
  for (const row of proposal.descoped) {
    const wanted = followUpOf(row);
    const acceptance_criteria = task.acceptance_criteria.slice(row.criterion - 1, row.criterion);
    const [twin] =
      "title" in wanted
        ? await findDuplicates(session, { ...task, ...wanted, acceptance_criteria })
        : [];
    descoped.push({ ...row, follow_up: twin?.issue ?? row.follow_up });
  }
  return { ...proposal, descoped };
}
