import * as z from "zod";
import type { JobOf } from "./job.ts";
import { stopsMerge } from "./roles/reviewer/checks.ts";
import { concern, type Verdict } from "./roles/reviewer/contract.ts";
import { unstatedFailures } from "./roles/reviewer/requirements.ts";
import { covers, distinct, mostSeriousFirst } from "./same-concern.ts";

/** Its name among a panel's reports and sources, and in the setting `roles`. */
export const SECOND_OPINION = "second_opinion";

const finding = concern.extend({
  /** The lenses that raised it, or `second_opinion`. */
  sources: z.array(z.string()),
  /** `unverified` had no skeptic's answer, or comes from a partial report. A minor one gets no skeptic. */
  standing: z.enum(["upheld", "refuted", "unverified", "unchallenged"]),
  /** What the skeptics saw. */
  evidence: z.string().optional(),
});
export type PanelFinding = z.infer<typeof finding>;

/** What a review job's other agents found, and how much of the change they covered. */
export const panel = z.object({
  /** One for each lens on each part of the diff, and for the second opinion. With `gap`, it gave none. */
  reports: z.array(z.object({ name: z.string(), gap: z.string().optional() })),
  findings: z.array(finding),
  /** Files that no agent was shown. */
  unread: z.array(z.string()),
  /** Generated and lock files, of which agents were shown a summary. */
  summarised: z.array(z.string()),
});
export type Panel = z.infer<typeof panel>;

/** What a review job's settings call for, unless its change is trivial. */
export function stepsOf({ settings, task, guest }: JobOf<"review">): {
  lenses: boolean;
  secondOpinion: boolean;
} {
  const { phases, second_opinion_on_review: onReview } = settings;
  return {
    lenses: phases.panel && (task.final || guest),
    secondOpinion: phases.second_opinion && (task.final || (guest && onReview)),
  };
}

/**
 * The final verdict: each finding that was not refuted and each failed requirement is among its
 * concerns, and a blocker or a major one rules out `merge`. Applying it again changes nothing.
 */
export function withFindings(verdict: Verdict, findings: readonly PanelFinding[]): Verdict {
  const standing = findings
    .filter((one) => one.standing !== "refuted")
    .map((one) => concern.parse(one));
  const added = distinct(
    standing.filter((one) => !verdict.concerns.some((own) => covers(own, one))),
  );
  const kept = verdict.concerns.filter((own) => !added.some((one) => covers(one, own)));
  const stated = [...kept, ...added];
  const concerns = mostSeriousFirst([
    ...stated,
    ...unstatedFailures({ ...verdict, concerns: stated }),
  ]);
  if (verdict.decision !== "merge" || !concerns.some(stopsMerge)) return { ...verdict, concerns };
  const rationale = `Other agents found what must be fixed first. The reviewer alone would have merged: ${verdict.rationale}`;
  return { ...verdict, decision: "refer-back", rationale, concerns };
}
