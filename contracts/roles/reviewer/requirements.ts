import { when, type Finding } from "../../role.ts";
import { checkAllCited, checkCited, checkConcernsCite } from "../../spec/citations.ts";
import type { Concern, ReviewerTask, Verdict } from "./contract.ts";

export function checkRequirements(verdict: Verdict, task?: ReviewerTask): Finding[] {
  const judged = Object.keys(verdict.per_requirement ?? {});
  return [
    ...(task ? checkAllCited(judged, "per_requirement", task) : []),
    ...judged.flatMap((id) => (task ? checkCited(id, `per_requirement.${id}`, task) : [])),
    ...checkConcernsCite(verdict.concerns, "concerns", task),
    ...when(
      verdict.decision === "merge" && failedRequirements(verdict).length > 0,
      "decision",
      'cannot be "merge" beside a requirement that fails. Use "refer-back".',
    ),
  ];
}

/** Each failure, as the concern that it becomes. */
export function failedRequirements({ per_requirement: rows = {} }: Verdict): Concern[] {
  return Object.entries(rows)
    .filter(([, { verdict }]) => verdict === "fail")
    .map(([requirement, { rationale }]) => ({
      severity: "major",
      requirement,
      comment: `${requirement} is not met. ${rationale}`,
    }));
}

/** The failures that none of the concerns states already. */
export function unstatedFailures(verdict: Verdict): Concern[] {
  return failedRequirements(verdict).filter(
    ({ requirement = "" }) => !objectionTo(requirement, verdict),
  );
}

/** A serious concern about a requirement outweighs its pass, whoever raised it. */
export function objectionTo(id: string, { concerns }: Verdict): Concern | undefined {
  return concerns.find(({ requirement, severity }) => requirement === id && severity !== "minor");
}
