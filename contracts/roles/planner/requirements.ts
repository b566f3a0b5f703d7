import type { Finding } from "../../role.ts";
import { checkCited, requirementIds } from "../../spec/citations.ts";
import { requirementIdIn } from "../../spec/spec.ts";
import type { Member } from "./combine.ts";
import type { PlannedChild, PlannerTask } from "./contract.ts";

export function verifiedBy({ verifies = [] }: PlannedChild): string[] {
  return verifies.map(requirementIdIn);
}

/** Every requirement has a child, and the proposal names no other. */
export function checkVerifies({
  members,
  task,
}: {
  members: readonly Member[];
  task?: PlannerTask;
}): Finding[] {
  if (!task?.requirements) return [];
  const verified = new Set(members.flatMap(verifiedBy));
  const hint = members.some(({ landed }) => landed) ? " that has not landed" : "";
  return [
    ...members.flatMap((member) =>
      member.at === undefined
        ? []
        : verifiedBy(member).flatMap((id) =>
            checkCited(id, `children[${member.at}].verifies`, task),
          ),
    ),
    ...requirementIds(task)
      .filter((id) => !verified.has(id))
      .map((id) => ({
        field: "children",
        problem: `no child verifies the requirement ${id}. Put it in the "verifies" of a child${hint}.`,
      })),
  ];
}
