import { park, parkUnfinished } from "../conversation/park.ts";
import { commonTask, queueJob, type JobRule } from "../jobs/lifecycle.ts";
import { branchRef, liveChildren, repoOf, required, worksOf } from "../lookup.ts";
import type { Item, Plan, ProbeItem } from "../plan.ts";
import { ownersOf, requirementsOf } from "../spec/requirements.ts";
import type { Reports, Turn } from "../turn.ts";
import type { Child } from "../work-state.ts";

type Claim = Pick<ProbeItem, "text" | "probe" | "repo">;

export function probesOf(plan: Plan): ProbeItem[] {
  const claims = [
    ...liveChildren(plan).flatMap(probedCriteria),
    ...activationsOf(plan, plan.planning),
  ];
  return claims.map((one, at) => ({
    ...one,
    kind: "probe",
    id: `probe${at + 1}`,
    state: "pending",
    stale: true,
  }));
}

function probedCriteria({ repo, planned }: Child): Claim[] {
  return planned.acceptance_criteria.flatMap((one) =>
    typeof one === "string" ? [] : [{ ...one, repo }],
  );
}

/** One with no probe rests on its children's probes. With none of those either, a person must look. */
export function activationsOf(plan: Plan, item: Item): Claim[] {
  return requirementsOf(plan, item).flatMap(({ id, statement, verify, probe: own }) => {
    if (verify !== "activation") return [];
    const owners = ownersOf(plan, id);
    if (!own && owners.flatMap(probedCriteria).length > 0) return [];
    const { repo } = owners[0] ?? plan.request;
    return [{ text: `${id}: ${statement}`, probe: own ?? {}, repo }];
  });
}

/** Looking costs a request, so it is done whenever the default branch changes. A job is not. */
export function recheckProbes({ plan }: Turn): void {
  for (const item of plan.probes) item.stale ||= !item.probe.command;
}

export function advanceProbes(turn: Turn): void {
  for (const item of turn.plan.probes) {
    if (!item.stale || item.state === "satisfied" || item.job || turn.awaits(item)) continue;
    if (item.probe.command) {
      if (!item.stop) queueJob(turn, item, "probe");
      continue;
    }
    if (!item.probe.file && !item.probe.workflow) {
      if (!item.stop) park(turn, item, { cause: "unprobed" });
      continue;
    }
    const merged = worksOf(turn.plan).findLast(
      ({ repo, landedAs }) => repo === item.repo && landedAs,
    );
    item.stale = false;
    turn.ask(item, "check-probe", { probe: item.probe, merged: merged?.landedAs });
  }
}

function record(
  turn: Turn,
  item: ProbeItem,
  { state, evidence }: Pick<ProbeItem, "state" | "evidence">,
): void {
  Object.assign(item, { state, evidence });
  if (state === "failed") park(turn, item, { cause: "probe", detail: evidence ?? "" });
  else item.stop = undefined;
}

const probe: JobRule<"probe", ProbeItem> = {
  needs: (plan, item) => ({ from: { refs: [branchRef(repoOf(plan, item).defaultBranch)] } }),
  describe: (plan, item) => ({
    task: commonTask(plan, item),
    command: required(item.probe.command, "the command"),
  }),
  finish(turn, item, outcome) {
    const ran = outcome.notes?.probe;
    if (!ran) return parkUnfinished(turn, item, outcome);
    record(turn, item, {
      state: ran.passed ? "satisfied" : "failed",
      evidence: `$ ${item.probe.command}\n${ran.log.slice(-2000)}`,
    });
  },
};

export const probeJobs = { probe };
export const probeReports: Reports<ProbeItem> = { "check-probe": record };
