import { nameOf, testPath } from "../../../contracts/spec/skeletons/layout.ts";
import type { Requirement } from "../../../contracts/spec/spec.ts";
import { liveChildren } from "../lookup.ts";
import type { Plan } from "../plan.ts";
import { requirementsOf } from "./requirements.ts";

/** Where a requirement's property test or benchmark is, if it has one. */
export function testPathOf(plan: Plan, { id, verify }: Requirement): string | undefined {
  const owner = liveChildren(plan).findLast((child) =>
    requirementsOf(plan, child).some((one) => one.id === id),
  );
  const layout = owner && plan.repos[owner.repo]?.testLayout;
  if (!layout || (verify !== "prop_test" && verify !== "benchmark")) return undefined;
  return testPath(layout, `spec_${plan.request.number}_${nameOf(id)}`);
}
