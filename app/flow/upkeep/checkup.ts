import { tail } from "../../../contracts/text.ts";
import { stopDetail } from "../../views/stops.ts";
import { checkupMessage } from "../../views/upkeep.ts";
import { park } from "../conversation/park.ts";
import type { FactOf } from "../fact.ts";
import { commonTask, type JobRule, queueJob } from "../jobs/lifecycle.ts";
import { branchRef, repoOf } from "../lookup.ts";
import { type Reports, Turn } from "../turn.ts";
import type { Upkeep } from "./upkeep.ts";

/** A push may have mended the gate, but a busy branch must not keep a runner busy for ever. */
const RUNS_FOR_ANY_PUSH = 5;

export function awaitOnboarding(upkeep: Upkeep, pull: number): void {
  if (upkeep.onboarding?.pull === pull) return;
  upkeep.onboarding = { pull, unread: true, runs: 0 };
  upkeep.stop = undefined;
}

export function checkAgain(
  { onboarding }: Upkeep,
  { pushed, settings }: { pushed: boolean; settings: boolean },
): void {
  if (onboarding && (settings || (pushed && onboarding.runs < RUNS_FOR_ANY_PUSH)))
    onboarding.unread = true;
}

/** A command on the merged onboarding PR. */
export function obeyOnOnboarding(
  turn: Turn,
  upkeep: Upkeep,
  { at, by, source, commands }: FactOf<"command">,
): void {
  const retries = commands.some(({ verb }) => verb === "retry");
  if (source) turn.send(at.repo, "react", source);
  if (retries && upkeep.onboarding)
    Object.assign(upkeep.onboarding, { unread: true, told: undefined });
  else
    turn.send(at.repo, "comment", {
      number: at.number,
      body: `@${by} Only \`/retry\` works here: it repeats the first run.`,
    });
}

export function advanceCheckup(turn: Turn, upkeep: Upkeep): void {
  if (!upkeep.onboarding?.unread || upkeep.job || turn.awaits(upkeep, "read-setup", "read-desk"))
    return;
  upkeep.onboarding.unread = false;
  turn.ask(upkeep, "read-setup", {});
}

/** Says on the onboarding PR how the first run went, and lets the requests that wait for it know. */
export function reportCheckup(turn: Turn, upkeep: Upkeep): void {
  const { onboarding, repo, stop } = upkeep;
  if (!onboarding?.merged) return;
  const anyPush = onboarding.runs < RUNS_FOR_ANY_PUSH;
  const body = checkupMessage(turn.plan, upkeep, anyPush);
  // Logs differ from run to run. Their first line names the command that failed.
  const news = stop && [stop.cause, stopDetail(stop).split("\n", 2), anyPush].join();
  if (!stop || news !== onboarding.told)
    turn.send(repo, "comment", { number: onboarding.pull, body });
  onboarding.told = news;
  if (!stop) upkeep.onboarding = undefined;
  turn.send(repo, "release-requests", {});
}

const checkup: JobRule<"checkup", Upkeep> = {
  needs: (plan, upkeep) => ({ from: { refs: [branchRef(repoOf(plan, upkeep).defaultBranch)] } }),

  describe: (plan, upkeep) => ({ task: commonTask(plan, upkeep) }),

  finish(turn, upkeep, { failure, gateFailure, runUrl }) {
    if (gateFailure)
      return park(turn, upkeep, {
        cause: "gate",
        detail: `$ ${gateFailure.command}\n${tail(gateFailure.log, 4000)}`,
      });
    if (failure) {
      const { cause, detail } = failure;
      return park(turn, upkeep, {
        cause: cause === "interrupted" || cause === "switched-off" ? "run-failed" : cause,
        detail,
        runUrl,
      });
    }
    upkeep.stop = undefined;
    reportCheckup(turn, upkeep);
  },
};

export const checkupJobs = { checkup };

export const checkupReports: Reports<Upkeep> = {
  "read-setup"(turn, upkeep, read) {
    const { onboarding } = upkeep;
    if (!onboarding || ("problem" in read && read.problem.cause === "no-workflow")) return;
    // The App may have been upgraded while the pull request was open.
    if (!onboarding.merged) upkeep.due ??= { invited: false };
    onboarding.merged = true;
    if ("problem" in read) return park(turn, upkeep, read.problem);
    turn.plan.repos[upkeep.repo] = read.repo;
    onboarding.runs += 1;
    queueJob(turn, upkeep, "checkup");
  },
};
