import { meaningOf, nearlyIdentical } from "./roles/planner/similar.ts";
import { stopsMerge } from "./roles/reviewer/checks.ts";
import type { Concern } from "./roles/reviewer/contract.ts";
import { severity } from "./task.ts";

const NEARBY_LINES = 3;

/** On one line, this share of two comments' words makes them one complaint. */
const SHARED_WORDS = 0.5;

/** Whether `a` says what `b` says, and weighs no less. */
export function covers(a: Concern, b: Concern): boolean {
  return rank(a) <= rank(b) && (stopsMerge(a) || !stopsMerge(b)) && sameConcern(a, b);
}

/** Errs towards "no": a repeat costs a reader a moment, but a wrong match loses a defect. */
function sameConcern(a: Concern, b: Concern): boolean {
  const distance = Math.abs((a.line ?? 0) - (b.line ?? 0));
  if (a.repo !== b.repo || a.file !== b.file || distance > NEARBY_LINES) return false;
  if (a.requirement && b.requirement && a.requirement !== b.requirement) return false;
  const [ours, theirs] = [meaningOf(a.comment), meaningOf(b.comment)];
  if (a.comment === b.comment || nearlyIdentical(ours, theirs)) return true;
  if (a.line === undefined || distance > 0) return false;
  const shared = ours.intersection(theirs).size;
  return shared > SHARED_WORDS * (ours.size + theirs.size - shared);
}

/** Most serious first, and without those that an earlier one covers. */
export function distinct(concerns: readonly Concern[]): Concern[] {
  const kept: Concern[] = [];
  for (const concern of mostSeriousFirst(concerns))
    if (!kept.some((one) => covers(one, concern))) kept.push(concern);
  return kept;
}

export function mostSeriousFirst<One extends Concern>(concerns: readonly One[]): One[] {
  return concerns.toSorted((a, b) => rank(a) - rank(b));
}

function rank(concern: Concern): number {
  return severity.options.indexOf(concern.severity);
}
