import { recognizer } from "../../../contracts/roles/recognizer/contract.ts";
import { steward } from "../../../contracts/roles/steward/contract.ts";
import type { Sight } from "../../../contracts/watching.ts";
import { commonTask, type JobRule } from "../jobs/lifecycle.ts";
import type { Found, Needs } from "../jobs/source.ts";
import { branchRef, repoOf } from "../lookup.ts";
import type { Plan } from "../plan.ts";
import type { Upkeep } from "../upkeep/upkeep.ts";
import { carryOut } from "./actions.ts";
import { deskOf } from "./desk.ts";
import { proposalsMade } from "./filing.ts";

function needs(plan: Plan, upkeep: Upkeep): Needs {
  const from = { refs: [branchRef(repoOf(plan, upkeep).defaultBranch)] };
  return { from, openWork: true, proposals: true };
}

function sightOf(upkeep: Upkeep): Sight {
  const { events, wake } = deskOf(upkeep);
  return { events, items: wake?.items ?? [] };
}

function taskFor(plan: Plan, upkeep: Upkeep, { openWork }: Found): object {
  const proposals = proposalsMade(upkeep);
  return { ...commonTask(plan, upkeep), ...sightOf(upkeep), open_work: openWork, proposals };
}

const recognize: JobRule<"recognize", Upkeep> = {
  needs,
  describe: (...from) => ({ task: recognizer.task.parse(taskFor(...from)) }),
  finish: (turn, upkeep, outcome) => carryOut(turn, upkeep, "recognizer", sightOf(upkeep), outcome),
};

const stewarding: JobRule<"steward", Upkeep> = {
  needs,
  describe: (...from) => ({ task: steward.task.parse(taskFor(...from)) }),
  finish: (turn, upkeep, outcome) => carryOut(turn, upkeep, "steward", sightOf(upkeep), outcome),
};

export const keeperJobs = { recognize, steward: stewarding };
