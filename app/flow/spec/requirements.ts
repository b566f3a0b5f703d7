import type { PlannedChild } from "../../../contracts/roles/planner/contract.ts";
import { verifiedBy } from "../../../contracts/roles/planner/requirements.ts";
import type { Verdict } from "../../../contracts/roles/reviewer/contract.ts";
import type { Requirement } from "../../../contracts/spec/spec.ts";
import type { Task } from "../../../contracts/task.ts";
import { liveChildren } from "../lookup.ts";
import type { Item, Plan } from "../plan.ts";
import type { Child, Work } from "../work-state.ts";
import { bindingSpec } from "./state.ts";

/** A child answers for those that it verifies, and anything else for them all. */
export function requirementsOf(plan: Plan, item: Item): Requirement[] {
  if (item.kind === "child") return requirementsVerified(plan, item.planned);
  return bindingSpec(plan)?.requirements ?? [];
}

export function requirementsVerified(plan: Plan, child: PlannedChild): Requirement[] {
  const own = verifiedBy(child);
  return bindingSpec(plan)?.requirements.filter(({ id }) => own.includes(id)) ?? [];
}

export function specFieldsFor(plan: Plan, item: Item): Partial<Task> {
  const spec = bindingSpec(plan);
  if (!spec) return {};
  const { glossary, inputs, outputs } = spec;
  return { requirements: requirementsOf(plan, item), glossary, inputs, outputs };
}

/** What only the merged system can prove never gates a merge. */
export function requirementsToJudge(plan: Plan, work: Work): Requirement[] {
  return requirementsOf(plan, work).filter(({ verify }) => verify !== "activation");
}

export function ownersOf(plan: Plan, id: string): Child[] {
  return liveChildren(plan).filter(({ planned }) => verifiedBy(planned).includes(id));
}

/** A final review's failure that names no place goes to the repository with the requirement's code. */
export function addressFailures(plan: Plan, work: Work, verdict: Verdict): Verdict {
  if (work.kind === "child") return verdict;
  const concerns = verdict.concerns.map((concern) => {
    const { requirement, file, repo } = concern;
    const homes = requirement && !file && !repo ? ownersOf(plan, requirement) : [];
    return homes[0] && homes.every((child) => child.repo !== work.repo)
      ? { ...concern, repo: homes[0].repo }
      : concern;
  });
  return { ...verdict, concerns };
}
