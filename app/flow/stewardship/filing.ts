import type { Notes } from "../../../contracts/artifact.ts";
import type { Event, IssueToFile } from "../../../contracts/stewardship.ts";
import { clip, oneLine } from "../../../contracts/text.ts";
import type { WatchTask } from "../../../contracts/watching.ts";
import type { Reports, Turn } from "../turn.ts";
import type { Upkeep } from "../upkeep/upkeep.ts";
import type { Act } from "./act.ts";
import type { ProposedChange } from "./changes.ts";
import { noteRejected, watchProposal } from "./pausing.ts";
import { record } from "./record.ts";

/** Older ones are still found on GitHub, by the marker in their body. */
const PROPOSALS_KEPT = 40;

const OUTDATED = "outdated-deployment";

export type Grounds = Pick<Act, "role" | "rationale" | "evidence">;

/** What an agent proposes against a pattern: an issue or, with a `change`, a pull request. */
export interface Remedy {
  issue: IssueToFile;
  /** What the dedupe role found to cover it. */
  twin?: number;
  change?: ProposedChange;
  /** The pattern is the workflow's version of the Action. */
  outdated?: boolean;
  /** The pattern's, for evidence that does not carry one. */
  signature?: string;
}

export type Filing = Grounds & Remedy;

/** The latest issue or pull request for one pattern. It has no number until GitHub has answered. */
export interface Proposal extends IssueToFile {
  signature: string;
  number?: number;
  /** The latest effect that was asked to propose it. */
  effect?: string;
}

export type Proposed = { number: number; isNew: boolean } | { refused: string };

/** Files an agent's proposal unless its pattern has one. A plan hands it to `repo`'s upkeep record. */
export function fileOnce(turn: Turn, filing: Filing, repo = turn.plan.request.repo): void {
  const { upkeep } = turn.plan;
  if (!upkeep) return turn.send(repo, "pass-filing", { filing });

  const { proposals = [] } = upkeep;
  // Whether an earlier proposal still stands is for GitHub to say.
  const twin = proposals.find(({ number }) => number !== undefined && number === filing.twin);
  if (filing.twin && !twin) return report(turn, filing, `#${filing.twin} covers it already.`);
  const signature = twin?.signature ?? signatureOf(filing, proposals);
  const earlier = proposals.find((one) => one.signature === signature);
  const { effect } = earlier ?? {};
  if (effect && effect in turn.plan.pending)
    return report(turn, filing, "Its pattern is being proposed already.");

  const known = filing.outdated ? undefined : earlier?.number;
  turn.ask(upkeep, "propose-remedy", { filing, signature, known });
  const asked = { ...(earlier ?? summaryOf(filing)), signature, effect: turn.effects.at(-1)?.id };
  upkeep.proposals = [...proposals.filter((one) => one !== earlier), asked].slice(-PROPOSALS_KEPT);
}

/** What the job's dedupe found for the issue with this title. */
export function twinOf(notes: Notes | undefined, title: string): number | undefined {
  return notes?.twins?.find((twin) => twin.title === title)?.issue;
}

/** For a task's `proposals`. */
export function proposalsMade({ proposals = [] }: Upkeep): WatchTask["proposals"] {
  return proposals.flatMap(({ number, title, signature }) =>
    number ? [{ issue: number, title, signature }] : [],
  );
}

export const remedyReports: Reports<Upkeep> = {
  "propose-remedy"(turn, upkeep, { filing, signature, ...proposed }) {
    if ("refused" in proposed) {
      noteRejected(upkeep, filing.role, proposed.refused);
      return report(turn, filing, proposed.refused);
    }
    const { number, isNew } = proposed;
    const proposal = upkeep.proposals?.find((one) => one.signature === signature);
    if (proposal) Object.assign(proposal, { number }, isNew && summaryOf(filing));
    if (!isNew) return report(turn, filing, `#${number} was proposed for the same pattern.`);
    const { role, rationale, evidence, issue } = filing;
    watchProposal(upkeep, role, number);
    record(turn, { role, rationale, evidence, text: `proposed #${number}: ${issue.title}` });
  },
};

function report(turn: Turn, { role, rationale, evidence, issue }: Filing, dropped: string): void {
  record(turn, { role, rationale, evidence, text: `proposed “${issue.title}”`, dropped });
}

function summaryOf({ issue }: Filing): IssueToFile {
  return { title: issue.title, body: clip(issue.body, 1000) };
}

/** It comes from the evidence, since an agent words the same pattern differently each time. */
function signatureOf(filing: Filing, proposals: readonly Proposal[]): string {
  if (filing.outdated) return OUTDATED;
  const commonest = commonestSignatures(filing.evidence);
  return (
    filing.signature ??
    commonest.find((signature) => proposals.some((one) => one.signature === signature)) ??
    commonest[0] ??
    oneLine(filing.issue.title).toLowerCase()
  );
}

function commonestSignatures(evidence: readonly Event[]): string[] {
  const all = evidence.flatMap(({ signature }) => signature ?? []).toSorted();
  const times = (signature: string): number => all.filter((one) => one === signature).length;
  const most = Math.max(...all.map(times));
  return all.filter((signature) => times(signature) === most);
}
