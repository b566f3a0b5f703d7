import type { Panel } from "../../contracts/panel.ts";
import { count } from "../../contracts/text.ts";
import type { Review, Work } from "../flow/work-state.ts";
import { blocks, bullets, code, inline } from "./markdown.ts";

type Reach = Pick<Panel, "reports" | "unread">;

export const AFTER_GAP =
  "comment `/retry` to have it reviewed again, or `/approve` to accept this version despite the gap.";

const LISTED_FILES = 10;

/** Nothing for a lone reviewer who read every file. */
export function coverageOf(review: { panel?: Reach } | undefined): string | false {
  const { reports = [], unread = [] } = review?.panel ?? {};
  const given = reports.filter(({ gap }) => gap === undefined);
  const parts = [
    reports.length > 0 && `Coverage: ${given.length}/${reports.length}`,
    unread.length > 0 && `${count(unread.length, "file")} not read`,
  ].filter(Boolean);
  return parts.length > 0 && parts.join(", ");
}

export function coverageView({ panel }: Review): string {
  if (!panel) return "";
  const refuted = panel.findings.filter(({ standing }) => standing === "refuted").length;
  const line = [
    coverageOf({ panel }),
    refuted > 0 && `${count(refuted, "finding")} refuted and dropped`,
    panel.summarised.length > 0 && `Summarised, not read line by line: ${files(panel.summarised)}`,
  ];
  return blocks(line.filter(Boolean).join(" · "), gapList(panel));
}

export function gapList({ reports, unread }: Reach): string {
  return bullets([
    ...reports.flatMap(({ name, gap }) =>
      gap === undefined ? [] : [`**Gap:** no report from ${code(name)}. ${inline(gap, 200)}`],
    ),
    ...(unread.length > 0 ? [`**Not read:** ${files(unread)}`] : []),
  ]);
}

/** Plain text, for the record of people's decisions. */
export function gapQuestion({ title, revision }: Work, review: Review): string {
  return `Accept “${title}” at ${revision?.head.slice(0, 7)}, although its review has a gap (${coverageOf(review)})?`;
}

function files(paths: readonly string[]): string {
  const more = paths.length - LISTED_FILES;
  return `${paths.slice(0, LISTED_FILES).map(code).join(", ")}${more > 0 ? ` and ${more} more` : ""}`;
}
