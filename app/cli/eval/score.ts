import { approves, stopsMerge } from "../../../contracts/roles/reviewer/checks.ts";
import type { Concern, Verdict } from "../../../contracts/roles/reviewer/contract.ts";
import type { Case, Place } from "./cases.ts";
import type { Reviewed } from "./review.ts";

/** How many lines above or below a defect a concern may point. */
const TOLERANCE = 2;

export interface Score {
  name: string;
  defect: NonNullable<Case["defect"]> | null;
  outcome: "caught" | "missed" | "clean" | "false-alarm" | "gap";
  decision: Verdict["decision"] | null;
  concerns: (Concern & { at_defect: boolean })[];
  gaps: string[];
  usd: number;
}

export function score({ name, defect }: Case, reviewed: Reviewed): Score {
  const { verdict, spent } = reviewed;
  const concerns = (verdict?.concerns ?? []).map((concern) => ({
    ...concern,
    at_defect: defect?.places.some((place) => pointsAt(concern, place)) ?? false,
  }));
  const gaps = gapsIn(reviewed);

  // What a partial review found is a result. What it did not find is none.
  function outcome(): Score["outcome"] {
    const stopping = concerns.filter(stopsMerge);
    if (stopping.some(({ at_defect }) => at_defect)) return "caught";
    if (!defect && stopping.length > 0) return "false-alarm";
    if (!verdict || gaps.length > 0) return "gap";
    if (defect) return "missed";
    return approves(verdict) ? "clean" : "false-alarm";
  }
  return {
    name,
    defect: defect ?? null,
    outcome: outcome(),
    decision: verdict?.decision ?? null,
    concerns,
    gaps,
    usd: spent.usd,
  };
}

function pointsAt({ file, line }: Concern, place: Place): boolean {
  if (file !== place.file || line === undefined) return false;
  return line >= place.first - TOLERANCE && line <= place.last + TOLERANCE;
}

function gapsIn({ failure, panel, silent = [] }: Reviewed): string[] {
  const untested = panel?.findings.filter(({ standing }) => standing === "unverified") ?? [];
  return [
    ...(failure ? [failure] : []),
    ...silent.map((role) => `${role} gave no result.`),
    ...untested.map(({ comment }) => `This finding is unverified: ${comment}`),
    ...(panel?.reports ?? []).flatMap(({ name, gap }) => (gap ? `${name}: ${gap}` : [])),
    ...(panel?.unread ?? []).map((file) => `No agent read ${file}.`),
  ];
}
