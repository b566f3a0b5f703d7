import type { SpecFinding } from "../../../contracts/spec/finding.ts";
import type { Spec } from "../../../contracts/spec/spec.ts";
import { digest } from "../show.ts";
import type { SpecVersion, Suppression } from "./state.ts";

function isReviewers({ kind }: SpecFinding): boolean {
  return kind === "coherence" || kind === "intent_entailment";
}

/**
 * The same for a finding in two versions only if what it is about reads the same in both. The
 * solver may give another example of one fault, while only its words tell a reviewer's from the next.
 */
function keyOf(spec: Spec, finding: SpecFinding): string {
  const { kind, requirements, witness, explanation } = finding;
  const named = spec.requirements.filter(({ id }) => requirements.includes(id));
  const about =
    kind === "gap"
      ? [spec.inputs, spec.requirements.map(({ when }) => when)]
      : named.length > 0
        ? named
        : spec.requirements;
  const example = spec.witnesses.find(({ id }) => id === witness);
  return digest([kind, about, example, isReviewers(finding) && explanation]);
}

export function suppress(spec: Spec, finding: SpecFinding, reason?: string): Suppression {
  return { finding, reason, key: keyOf(spec, finding) };
}

/** Those of an earlier version's suppressions that still hold for `spec`. */
export function holdingFor(spec: Spec, suppressions: readonly Suppression[]): Suppression[] {
  const holding = suppressions.filter(({ finding, key }) => keyOf(spec, finding) === key);
  return [...new Map(holding.map((one) => [one.key, one])).values()];
}

function findingsOf({ solved = [], reviewed = [] }: SpecVersion): SpecFinding[] {
  return [...solved, ...reviewed];
}

/** What the solver could not decide stays open, whatever anybody says of it. */
export function openFindings(version: SpecVersion): SpecFinding[] {
  const keys = version.suppressions.map(({ key }) => key);
  return findingsOf(version).filter(
    (finding) => finding.kind === "unknown" || !keys.includes(keyOf(version.spec, finding)),
  );
}

/** Each finding that is set aside, in the words in which this version has it. */
export function suppressedFindings({
  spec,
  solved = [],
  suppressions,
}: SpecVersion): Suppression[] {
  return suppressions.flatMap((one) => {
    if (one.finding.kind === "unknown") return [];
    // The solver finds a fault for as long as it is there. The reviewer is told not to repeat one.
    if (isReviewers(one.finding)) return [one];
    return solved.flatMap((finding) =>
      keyOf(spec, finding) === one.key ? { ...one, finding } : [],
    );
  });
}

/** No system can meet such a spec, so a reason to suppress that makes no difference. */
export function hasConflict({ solved = [] }: SpecVersion): boolean {
  return solved.some(({ kind }) => kind === "conflict");
}

export function isUndecided({ solved = [] }: SpecVersion): boolean {
  return solved.some(({ kind }) => kind === "unknown");
}

/** Both checks have ended, and found nothing that a person has not seen and accepted. */
export function isClean(version: SpecVersion): boolean {
  return (
    version.reviewed !== undefined &&
    openFindings(version).length === 0 &&
    suppressedFindings(version).every(({ accepted }) => accepted)
  );
}

/** What a person has approved with their eyes open is not sent to the drafter again. */
export function acceptFindings(version: SpecVersion): void {
  const open = openFindings(version).map((finding) => suppress(version.spec, finding));
  const seen = holdingFor(version.spec, [...suppressedFindings(version), ...open]);
  version.suppressions = seen.map((one) => ({ ...one, accepted: true }));
}
