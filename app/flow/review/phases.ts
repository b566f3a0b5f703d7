import { SECOND_OPINION } from "../../../contracts/panel.ts";
import type { Settings } from "../../../contracts/settings.ts";
import { isApproved } from "../../views/states.ts";
import { isFinal, liveChildren, repoOf, worksOf } from "../lookup.ts";
import type { Plan } from "../plan.ts";
import { isDocsOnly } from "../planning/modes.ts";
import { PHASES, type Phase } from "../planning/skips.ts";
import type { Work } from "../work-state.ts";
import { needsDocs } from "./docs.ts";
import { qaProgress } from "./qa-state.ts";

export type PhaseState = "done" | "to-come" | "skipped";

/** With no planner and no code they have nothing to work on. The pages are the plan's own work. */
const NOT_FOR_DOCS: readonly Phase[] = [
  "dedupe",
  "plan_review",
  "discovery",
  "docs",
  "qa",
  "parity",
];

/** A repository's settings as they hold for one plan. All other code reads `phases` from these. */
export function settingsFor(plan: Plan, settings: Settings): Settings {
  const phases = { ...settings.phases };
  for (const phase of [...(plan.skips?.phases ?? []), ...(isDocsOnly(plan) ? NOT_FOR_DOCS : [])])
    phases[phase] = false;
  // An agent could otherwise reach parity by changing the reference.
  const reference = phases.parity ? [`/${settings.reference}`] : [];
  return { ...settings, phases, protected_paths: [...settings.protected_paths, ...reference] };
}

/** Every phase, in the order in which they run. */
export function phaseStates(plan: Plan): [Phase | "review", PhaseState][] {
  const children = liveChildren(plan);
  const finals = worksOf(plan).filter((work) => isFinal(work) && work.end !== "cancelled");
  const isPlanned = children.length > 0;
  const isReviewed = (work: Work): boolean => work.end === "landed" || isApproved(work);
  const inEachFinal = (isDone: (work: Work) => boolean): PhaseState =>
    isPlanned && finals.every(isDone) ? "done" : "to-come";
  const inPlanning = (role: string): PhaseState =>
    plan.planning.heardFrom?.includes(role) ? "done" : isPlanned ? "skipped" : "to-come";

  const review = inEachFinal(isReviewed);
  const reports = finals.flatMap((work) => work.review?.panel?.reports ?? []);
  // A small change is approved without some of the review's agents.
  const inReview = (isIts: (name: string) => boolean): PhaseState =>
    review === "done" && !reports.some(({ name }) => isIts(name)) ? "skipped" : review;
  const isBuilt = isPlanned && children.every(({ revision }) => revision && !revision.partial);
  const states: Record<Phase, PhaseState> = {
    dedupe: inPlanning("dedupe"),
    plan_review: inPlanning("plan_reviewer"),
    discovery: !isBuilt ? "to-come" : children.some((one) => one.discovery) ? "done" : "skipped",
    docs: finals.some(({ docs }) => docs?.gap)
      ? "skipped"
      : inEachFinal((work) => !needsDocs(plan, work) || work.docs?.finished === true),
    qa: inEachFinal((work) => (qaProgress(plan, work) ?? "done") === "done"),
    parity: review,
    panel: inReview((name) => name !== SECOND_OPINION && !name.startsWith("parity")),
    second_opinion: inReview((name) => name === SECOND_OPINION),
  };
  const stateOf = (phase: Phase): PhaseState => {
    if (phase === "docs" && isDocsOnly(plan)) return isBuilt ? "done" : "to-come";
    const isOn = [plan.request, ...finals].some(
      (item) => repoOf(plan, item).settings.phases[phase],
    );
    return isOn ? states[phase] : "skipped";
  };
  const all = PHASES.map((phase): [Phase | "review", PhaseState] => [phase, stateOf(phase)]);
  return all.toSpliced(PHASES.indexOf("second_opinion"), 0, ["review", review]);
}
