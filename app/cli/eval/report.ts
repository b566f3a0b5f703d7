import { stopsMerge } from "../../../contracts/roles/reviewer/checks.ts";
import { clip, count, oneLine } from "../../../contracts/text.ts";
import { dollars } from "../../views/links.ts";
import { printable } from "../progress.ts";
import type { Score } from "./score.ts";

const NOTE_LIMIT = 300;

export interface Totals {
  defects: number;
  caught: number;
  missed: number;
  controls: number;
  clean: number;
  false_alarms: number;
  /** Cases with a gap, whatever their outcome. */
  gaps: number;
  usd: number;
}

export function totalsOf(scores: readonly Score[]): Totals {
  const having = (wanted: Score["outcome"]): number =>
    scores.filter(({ outcome }) => outcome === wanted).length;
  const defects = scores.filter(({ defect }) => defect).length;
  return {
    defects,
    caught: having("caught"),
    missed: having("missed"),
    controls: scores.length - defects,
    clean: having("clean"),
    false_alarms: having("false-alarm"),
    gaps: scores.filter(({ gaps }) => gaps.length > 0).length,
    usd: scores.reduce((sum, { usd }) => sum + usd, 0),
  };
}

export function describeScore(score: Score): string {
  const { name, defect, outcome, usd } = score;
  const row = name.padEnd(16) + (defect?.kind ?? "control").padEnd(24) + outcome.padEnd(13);
  const notes = notesOn(score).map((note) => `    ${clip(oneLine(note), NOTE_LIMIT)}`);
  return printable([row + dollars(usd), ...notes].join("\n"));
}

/** Enough for a person to check the outcome. */
function notesOn({ defect, outcome, decision, concerns, gaps }: Score): string[] {
  const raised = concerns
    .filter((concern) => stopsMerge(concern) || concern.at_defect)
    .map(({ severity, file = "no file", line, comment }) => {
      return `${severity} (${line ? `${file}:${line}` : file}): ${comment}`;
    });
  return [
    ...(defect ? [`Planted: ${defect.summary}`] : []),
    ...(outcome === "false-alarm" && raised.length === 0 ? [`Decision: ${decision}`] : raised),
    ...gaps.map((gap) => `Gap: ${gap}`),
  ];
}

export function describeTotals(totals: Totals): string {
  return [
    `Defects caught: ${totals.caught} of ${totals.defects}, ${totals.missed} missed`,
    `False alarms:   ${totals.false_alarms} of ${count(totals.controls, "control")}, ${totals.clean} clean`,
    `Gaps:           ${count(totals.gaps, "case")}`,
    `Cost:           ${dollars(totals.usd)}`,
  ].join("\n");
}
