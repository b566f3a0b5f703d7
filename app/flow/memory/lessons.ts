import { type Lesson, RULE_LIMIT, wordsOf } from "../../../contracts/lessons.ts";
import { commitMessage, titleFor } from "../../views/conventions.ts";
import { inline } from "../../views/markdown.ts";
import { holdsCode } from "../building/clearance.ts";
import { branchOf, branchRef, isFinal, repoOf, required, targetOf, workAt } from "../lookup.ts";
import type { Plan } from "../plan.ts";
import type { Reports, Turn } from "../turn.ts";
import type { Work } from "../work-state.ts";
import { findingsOf, ownWords } from "./findings.ts";

/** What has been done to the ledger on a pull request's branch. */
export interface LedgerState {
  /** Each is written once, so a line that a person has changed or deleted stays so. */
  written: Lesson[];
  /** Why the last of them could not be. */
  refusal?: string;
  lifted?: Lifted;
  /** Names the attempt at a merge for which the ledger has been looked at. */
  checkedFor?: string;
}

/** The commits between which lies a change to the ledger that was taken off for a merge. */
export interface Lifted {
  base: string;
  head: string;
}

export interface LedgerCommit {
  ref: string;
  parent: string;
  message: string;
}

/** It has no `head` if there was nothing to change. */
export type LedgerResult = { moved: true } | { head?: string; refusal?: string };

export function lessonsOf(plan: Plan, work: Work): Lesson[] {
  const lessons = findingsOf(work).flatMap((remark) => {
    // Where an agent's work must be approved before it is pushed, only a writer's words go in unasked.
    const text = (holdsCode(plan, work) ? undefined : remark.finding.lesson) ?? ownWords(remark);
    const rule = inline(text?.replace(/[\p{Cc}\p{Cf}]/gu, "") ?? "", RULE_LIMIT);
    const source = remark.at.repo === work.repo ? workAt(plan, remark.at) : undefined;
    const pull = (source?.pull ?? work.pull)?.number;
    return pull && wordsOf(rule) ? [{ rule, pull }] : [];
  });
  return [...new Map(lessons.map((lesson) => [keyOf(lesson), lesson])).values()];
}

/** Brings the ledger on a final PR's branch in line with its findings. Returns whether it began to. */
export function writeLessons(turn: Turn, work: Work): boolean {
  if (!isFinal(work) || !work.pull) return false;
  const lessons = lessonsOf(turn.plan, work);
  const { written = [], lifted } = work.ledger ?? {};
  const [learn, unlearn] = [without(lessons, written), without(written, lessons)];
  if (learn.length + unlearn.length === 0 && !lifted) return false;
  const commit = commitOn(turn.plan, work, "Record the lessons of people's review");
  turn.ask(work, "write-lessons", { ...commit, learn, unlearn, lifted });
  return true;
}

/**
 * Two plans that both append to the ledger conflict, in a path that no agent may touch. So the
 * branch takes the target's ledger before the merge, and gets its own lines back after it.
 * Returns whether that began.
 */
export function liftLessons(turn: Turn, work: Work): boolean {
  const { plan } = turn;
  const attempt = `${work.revision?.head} ${plan.spent.jobs}`;
  if (!work.ledger || work.ledger.checkedFor === attempt) return false;
  work.ledger.checkedFor = attempt;
  const commit = commitOn(plan, work, "Set the new lessons aside for a merge");
  turn.ask(work, "lift-lessons", { ...commit, target: targetOf(plan, work) });
  return true;
}

export const lessonReports: Reports<Work> = {
  "write-lessons"(turn, work, { learn, unlearn, ...result }) {
    follow(turn, work, result);
    if ("moved" in result) return;
    const written = [...without(work.ledger?.written ?? [], unlearn), ...learn];
    work.ledger = { written, refusal: result.refusal };
  },

  "lift-lessons"(turn, work, { lifted, ...result }) {
    follow(turn, work, result);
    if (!lifted || !work.ledger) return;
    work.ledger.lifted ??= lifted;
    Object.assign(work, { conflict: undefined, behind: true });
  },
};

/** The revision keeps its version: the code is still what was reviewed. */
export function follow(turn: Turn, { pull, revision }: Work, result: LedgerResult): void {
  if (!pull || !revision) return;
  if ("moved" in result) pull.stale = true;
  else if (result.head) {
    Object.assign(revision, { head: result.head, own: undefined });
    pull.triggeredAt = turn.now;
  }
}

export function commitOn(plan: Plan, work: Work, subject: string): LedgerCommit {
  return {
    ref: branchRef(required(branchOf(plan, work), "the branch")),
    parent: required(work.revision, "the revision").head,
    message: commitMessage(titleFor(repoOf(plan, work), subject), ""),
  };
}

function without(lessons: readonly Lesson[], others: readonly Lesson[]): Lesson[] {
  const keys = new Set(others.map(keyOf));
  return lessons.filter((lesson) => !keys.has(keyOf(lesson)));
}

function keyOf({ rule, pull }: Lesson): string {
  return `${pull} ${wordsOf(rule)}`;
}
