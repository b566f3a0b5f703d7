import type { FactOf, Site } from "../fact.ts";
import { countObservations, type Tally } from "../memory/observations.ts";
import type { ItemBase, Plan } from "../plan.ts";
import { newPlan } from "../planning/request.ts";
import type { Deferral } from "../stewardship/deferrals.ts";
import type { Desk } from "../stewardship/desk.ts";
import type { Proposal } from "../stewardship/filing.ts";
import { takeSignal } from "../stewardship/listening.ts";
import { passOnPauses } from "../stewardship/pausing.ts";
import { advanceShift, noteSettingsChanged } from "../stewardship/shift.ts";
import { takeSummons } from "../stewardship/summons.ts";
import { type Reports, Turn } from "../turn.ts";
import { advanceCheckup, awaitOnboarding, checkAgain } from "./checkup.ts";
import { showNotebook } from "./notebook.ts";

/** What Planloom does for a repository itself, outside any request. */
export interface Upkeep extends ItemBase {
  kind: "upkeep";
  /** The workflow file must be compared with what this build of the App would propose. */
  due?: { invited: boolean };
  /** Requests wait while this is here: until the workflow is merged, and has passed a run with no model. */
  onboarding?: {
    pull: number;
    unread: boolean;
    merged?: boolean;
    runs: number;
    /** Sums up the failure that the pull request was last told of. */
    told?: string;
  };
  /** The latest pull request that moves the pinned Action. */
  upgrade?: number;
  /** What agents have proposed, the oldest first. */
  proposals?: Proposal[];
  deferrals?: Deferral[];
  /** The least recently seen first. */
  observations?: Tally[];
  /** The pinned issue, and a digest of what it was last sent. */
  notebook?: { number?: number; shown: string };
  desk?: Desk;
}

export type SiteFact = FactOf<
  "repo-seen" | "setup-proposed" | "pull-pushed" | "observed" | "signalled" | "summoned"
>;

export function upkeepPlan({ installation, repoId, repo }: Site): Plan {
  const request = { repo, repoId, number: 0, id: 0, title: "Upkeep", body: "", labels: [] };
  const plan = newPlan({ by: "", saidAt: 0, planId: `r${repoId}`, installation, request });
  Object.assign(plan.planning, { unread: false, orders: [] });
  return { ...plan, upkeep: { kind: "upkeep", id: "upkeep", repo } };
}

export function noteSite(turn: Turn, fact: SiteFact): void {
  const { upkeep } = turn.plan;
  if (!upkeep) return;
  if (fact.type === "repo-seen") upkeep.due = { invited: fact.invited };
  else if (fact.type === "setup-proposed") awaitOnboarding(upkeep, fact.pull);
  else if (fact.type === "observed") countObservations(upkeep, fact);
  else if (fact.type === "signalled") takeSignal(turn, upkeep, fact.signal);
  else if (fact.type === "summoned") takeSummons(turn, upkeep, fact.summons);
  else turn.send(upkeep.repo, "check-settings", { number: fact.number, head: fact.head });
}

export function noteChange(upkeep: Upkeep, change: { pushed: boolean; settings: boolean }): void {
  checkAgain(upkeep, change);
  if (change.settings) noteSettingsChanged(upkeep);
}

export function advanceUpkeep(turn: Turn, upkeep: Upkeep): void {
  if (upkeep.due && !turn.awaits(upkeep, "propose-setup")) {
    turn.ask(upkeep, "propose-setup", upkeep.due);
    upkeep.due = undefined;
  }
  advanceCheckup(turn, upkeep);
  if (upkeep.desk) advanceShift(turn, upkeep, upkeep.desk);
  passOnPauses(turn, upkeep);
  showNotebook(turn, upkeep);
}

export const upkeepReports: Reports<Upkeep> = {
  "propose-setup"(turn, upkeep, { onboarding, upgrade }) {
    if (onboarding) awaitOnboarding(upkeep, onboarding);
    if (upgrade === upkeep.upgrade) return;
    // Also when there is nothing to propose, as after the App was rolled back.
    if (upkeep.upgrade) turn.send(upkeep.repo, "close-pull", { number: upkeep.upgrade });
    upkeep.upgrade = upgrade;
  },

  "show-notebook"(_turn, { notebook }, { number }) {
    if (notebook) notebook.number = number;
  },
};
