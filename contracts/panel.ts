import * as z from "zod";
import { concern } from "./roles/reviewer/contract.ts";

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
