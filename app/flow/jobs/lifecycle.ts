import {
  CONTRACT_VERSION,
  type Job,
  type JobKind,
  type JobOf,
  type ResultOf,
} from "../../../contracts/job.ts";
import type { Asked } from "../../../contracts/role.ts";
import type { Task } from "../../../contracts/task.ts";
import { footingOf, noteClash, noteHold } from "../building/stacking.ts";
import { noteSwitchedOff } from "../conversation/control.ts";
import type { Outcome } from "../effect.ts";
import type { FactOf } from "../fact.ts";
import { isPaused, isWork, itemsOf, protectedIn, repoOf, required } from "../lookup.ts";
import type { ActiveJob, Item, Plan } from "../plan.ts";
import { isReading } from "../planning/reading.ts";
import { frozenFor, testOrderFor } from "../spec/obligations.ts";
import { specFieldsFor } from "../spec/requirements.ts";
import { rerunsLost } from "../stewardship/rules-runs.ts";
import type { Reports, Turn } from "../turn.ts";
import { charge, excuse, limitsWithin, parkIfSpent } from "./budget.ts";
import { cancelRun, dropJob } from "./dropped.ts";
import type { Found, Needs } from "./source.ts";

export type Finished<Kind extends JobKind> = Omit<Outcome, "result"> & {
  result?: ResultOf<Kind> | Asked;
};

/** What is particular to one kind of job. */
export interface JobRule<Kind extends JobKind, Owner extends Item = Item> {
  /** Returns nothing if the job has become impossible while it waited for its slot. */
  needs(plan: Plan, item: Owner): Needs | undefined;
  describe(
    plan: Plan,
    item: Owner,
    found: Found,
  ): Omit<JobOf<Kind>, "version" | "id" | "kind" | "settings" | "commit">;
  finish(turn: Turn, item: Owner, outcome: Finished<Kind>, job: ActiveJob): void;
}

export type JobRules = { [Kind in JobKind]: JobRule<Kind> };

export function queueJob(turn: Turn, item: Item, kind: JobKind): void {
  const { plan } = turn;
  if (isReading(turn) || isPaused(plan, item)) return;
  if (parkIfSpent(turn, item)) return;
  item.job = { id: turn.nextId(), kind, state: "queued", endedRuns: [] };
}

export function grantSlot({ plan }: Turn, fact: FactOf<"slot-granted">): void {
  const job = jobsOf(plan).find(({ id }) => id === fact.job);
  if (job?.state === "queued") Object.assign(job, { state: "starting", reserved: fact.reserved });
}

export function noteRunEnded({ plan }: Turn, fact: FactOf<"run-ended">): void {
  for (const job of plan.dropped)
    if (job.id === fact.job || job.runId === fact.runId) job.lookAt = 0;
  jobsOf(plan)
    .find(({ id, runId }) => id === fact.job || runId === fact.runId)
    ?.endedRuns.push(fact.runId);
}

export function advanceJobs(turn: Turn, rules: JobRules): void {
  const { delay } = turn.plan;
  if (delay && turn.reached(delay.until)) turn.plan.delay = undefined;
  for (const item of itemsOf(turn.plan)) {
    if (isPaused(turn.plan, item)) interrupt(turn, item);
    if (item.job?.state === "queued" && parkIfSpent(turn, item)) dropJob(turn, item);
    const { job } = item;
    if (!job || turn.awaits(item, "locate", "dispatch", "collect")) continue;
    if (job.state === "starting") {
      start(turn, item, job, rules[job.kind].needs(turn.plan, item));
    } else if (job.runId && job.endedRuns.length > 0) {
      const runId = job.endedRuns.shift() ?? job.runId;
      turn.ask(item, "collect", { job: job.id, runId, dispatched: runId === job.runId });
    }
  }
}

/** A run that is cancelled still hands in its unfinished change, so its job is kept until it has. */
function interrupt(turn: Turn, item: Item): void {
  const { job } = item;
  if (!job?.runId) return dropJob(turn, item);
  if (!job.interrupted) turn.send(item.repo, "cancel-run", { job: job.id, runId: job.runId });
  job.interrupted = true;
}

function start(turn: Turn, item: Item, job: ActiveJob, needs: Needs | undefined): void {
  if (!needs) return dropJob(turn, item);
  if (isWork(item)) job.version = item.revision?.version;
  if (item.kind === "child") job.footing = footingOf(turn.plan, item);
  if ("layers" in needs.from && (needs.from.layers.length > 0 || needs.from.carry))
    noteHold(turn.plan, item);
  turn.ask(item, "locate", { job: job.id, ...needs });
}

export function jobReports(rules: JobRules): Reports {
  return {
    locate(turn, item, found) {
      const { job } = item;
      if (job?.id !== found.job) return;
      if ("clash" in found) {
        if (item.kind === "child") noteClash(item, job, found.clash);
        return dropJob(turn, item);
      }
      const { settings: usual, defaultBranch } = repoOf(turn.plan, item);
      const limits = limitsWithin(usual.limits, required(job.reserved, "the job's reservation"));
      const settings = {
        ...usual,
        protected_paths: [...protectedIn(turn.plan, item.repo), ...frozenFor(turn.plan, item)],
        limits,
      };
      const { commit, base } = found;
      const particulars = rules[job.kind].describe(turn.plan, item, found);
      Object.assign(job, {
        commit,
        base,
        ours: "ours" in particulars ? particulars.ours : undefined,
        concerns: particulars.task.concerns,
        fixes: "fixes" in particulars.task ? particulars.task.fixes : undefined,
        queued: isWork(item) ? item.feedback.length : 0,
      });
      const envelope = { version: CONTRACT_VERSION, id: job.id, kind: job.kind, settings, commit };
      turn.ask(item, "dispatch", {
        job: { ...envelope, ...particulars } as Job,
        branch: defaultBranch,
        tests: job.kind === "implement" && isWork(item) ? testOrderFor(turn.plan, item) : undefined,
      });
    },

    dispatch(turn, item, { job, runId, runUrl, ended }) {
      turn.plan.spent.jobs += 1;
      const dropped = turn.plan.dropped.find(({ id }) => id === job);
      if (dropped) cancelRun(turn, dropped, runId);
      if (item.job?.id !== job) return;
      Object.assign(item.job, { state: "running", runId });
      item.lastRunUrl = runUrl;
      // Its webhook may have been sent while the App was down.
      if (ended && !item.job.endedRuns.includes(runId)) item.job.endedRuns.push(runId);
    },

    collect(turn, item, { job: id, outcome }) {
      if (outcome && item.job?.id === id) finishJob(turn, item, item.job, outcome, rules);
    },
  };
}

export function finishJob(
  turn: Turn,
  item: Item,
  job: ActiveJob,
  outcome: Outcome,
  rules: JobRules,
): void {
  const { plan } = turn;
  charge(plan, job.reserved, outcome);
  item.job = undefined;
  plan.lastJobAt = turn.now;
  plan.gaps = [...new Set([...plan.gaps, ...(outcome.notes?.gaps ?? [])])];
  if (outcome.failure?.cause === "switched-off" && !plan.upkeep) return noteSwitchedOff(turn, item);
  const isExcused =
    job.interrupted ??
    (rerunsLost(turn, item, outcome.failure) || excuse(turn, item, job, outcome.failure));
  if (isExcused && outcome.failure) outcome.failure.cause = "interrupted";
  const rule: JobRule<JobKind> = rules[job.kind];
  rule.finish(turn, item, outcome as Finished<JobKind>, job);
}

/** The part of a task that every role has. Most roles then say more. */
export function commonTask(plan: Plan, item: Item): Task {
  const subject = isWork(item) ? item : { ...plan.request, cycle: 0 };
  const answers = plan.questions.flatMap(({ text, answer }) =>
    answer ? [{ question: text, answer: answer.text, author: answer.author }] : [],
  );
  const directions = plan.directions.map(({ text, author }) => ({
    question: "How should the plan change?",
    answer: text,
    author,
  }));
  return {
    role: "",
    repos: [item.repo, ...Object.keys(plan.repos).filter((slug) => slug !== item.repo)],
    title: subject.title,
    body: subject.body,
    acceptance_criteria: subject.criteria,
    ...specFieldsFor(plan, item),
    answers: [...answers, ...directions],
    cycle: subject.cycle,
    concerns: [],
  };
}

function jobsOf(plan: Plan): ActiveJob[] {
  return itemsOf(plan).flatMap(({ job }) => job ?? []);
}
