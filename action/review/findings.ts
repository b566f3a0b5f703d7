import { SECOND_OPINION, type PanelFinding } from "../../contracts/panel.ts";
import { lens, type LensTask } from "../../contracts/roles/lens/contract.ts";
import {
  approves,
  failedFixes,
  stopsMerge,
  unverifiedCriteria,
} from "../../contracts/roles/reviewer/checks.ts";
import type { Concern, ReviewerTask, Verdict } from "../../contracts/roles/reviewer/contract.ts";
import { unstatedFailures } from "../../contracts/roles/reviewer/requirements.ts";
import { covers, mostSeriousFirst } from "../../contracts/same-concern.ts";
import { isRecord } from "../../contracts/shape.ts";
import { validate } from "../../contracts/validate.ts";
import { parseJson } from "../proxy/call.ts";
import type { Report } from "./fan-out.ts";

/** One finding for each defect, at the highest severity that anyone gave it. */
export function mergeFindings(findings: readonly PanelFinding[]): PanelFinding[] {
  const merged: PanelFinding[] = [];
  for (const finding of mostSeriousFirst(findings)) {
    const same = merged.find((one) => covers(one, finding));
    if (!same) {
      merged.push({ ...finding });
      continue;
    }
    same.sources = [...new Set([...same.sources, ...finding.sources])];
    if (finding.standing === "unchallenged") same.standing = "unchallenged";
  }
  return merged;
}

export function lensFindings(
  report: Report<{ findings: Concern[] }>,
  { lens: name, repos }: LensTask,
): PanelFinding[] {
  if (report.gap === undefined) return raised(report.result.findings, repos, name, "unchallenged");
  return raised(salvage(report.partial, "findings", repos), repos, name, "unverified");
}

/** Whatever its objection is, it becomes a finding, so that skeptics can test it. */
export function secondOpinionFindings(
  report: Report<Verdict>,
  { repos, fixes }: ReviewerTask,
): PanelFinding[] {
  if (report.gap !== undefined)
    return raised(salvage(report.partial, "concerns", repos), repos, SECOND_OPINION, "unverified");
  const { result } = report;
  const verdict = { ...result, concerns: [...result.concerns, ...unstatedFailures(result)] };
  const reasons = [
    ...unverifiedCriteria(verdict).map(
      ({ criterion, evidence }) => `"${criterion}" is not met. ${evidence}`,
    ),
    ...failedFixes(verdict, fixes).map(
      ({ evidence }) => `A fix that was asked for is missing. ${evidence}`,
    ),
  ];
  const isExplained =
    approves(verdict, fixes) || reasons.length > 0 || verdict.concerns.some(stopsMerge);
  const unstated = (isExplained ? reasons : [verdict.rationale]).map((comment): Concern => ({
    severity: "major",
    comment,
  }));
  return raised([...verdict.concerns, ...unstated], repos, SECOND_OPINION, "unchallenged");
}

/** Some agents name their own repository and some do not, which would make one defect two. */
export function withoutOwnRepo(concerns: readonly Concern[], [own]: readonly string[]): Concern[] {
  return concerns.map(({ repo, ...rest }) => (repo && repo !== own ? { ...rest, repo } : rest));
}

function raised(
  concerns: readonly Concern[],
  repos: readonly string[],
  source: string,
  standing: PanelFinding["standing"],
): PanelFinding[] {
  return withoutOwnRepo(concerns, repos).map((concern) => ({
    ...concern,
    sources: [source],
    standing,
  }));
}

/** The rows of a rejected report that are valid by themselves. */
function salvage(payload: unknown, field: string, repos: string[]): Concern[] {
  const sent = typeof payload === "string" ? parseJson(payload) : payload;
  const rows = isRecord(sent) ? [sent[field] ?? []].flat() : [];
  const task = lens.task.parse({ repos });
  return rows.flatMap((row) => {
    const checked = validate(lens, { findings: [row] }, task);
    return checked.ok && "findings" in checked.result ? checked.result.findings : [];
  });
}
