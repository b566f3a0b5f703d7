import { recognizer, type Recognition } from "../../../contracts/roles/recognizer/contract.ts";
import { steward, type Stewarding } from "../../../contracts/roles/steward/contract.ts";
import { clip } from "../../../contracts/text.ts";
import { plain } from "../../views/markdown.ts";
import { stewardAnswer } from "../../views/steward.ts";
import { stopReason } from "../../views/stops.ts";
import { STOP_VARIABLE } from "../../views/workflow.ts";
import type { Outcome } from "../effect.ts";
import type { Finished, JobRule } from "../jobs/lifecycle.ts";
import type { Needs } from "../jobs/source.ts";
import { branchRef, repoOf } from "../lookup.ts";
import type { Plan } from "../plan.ts";
import type { Turn } from "../turn.ts";
import type { Upkeep } from "../upkeep/upkeep.ts";
import { bind, carryOut } from "./actions.ts";
import { recognizerBrief, sightOf, statesOf, stewardBrief } from "./brief.ts";
import { deskOf, type Wake } from "./desk.ts";
import { noteAccepted, noteRejected } from "./pausing.ts";
import { ask } from "./questions.ts";
import { record } from "./record.ts";
import { giveUp } from "./shift.ts";
import { reply } from "./summons.ts";

const FINDINGS_KEPT = 20;

function needs(plan: Plan, upkeep: Upkeep): Needs {
  const from = { refs: [branchRef(repoOf(plan, upkeep).defaultBranch)] };
  return { from, openWork: true, proposals: true };
}

const recognize: JobRule<"recognize", Upkeep> = {
  needs,
  describe: (...from) => ({ task: recognizer.task.parse(recognizerBrief(...from)) }),
  finish(turn, upkeep, outcome) {
    if (!conclude(turn, upkeep, outcome)) return;
    const desk = deskOf(upkeep);
    const { findings, reflection } = outcome.result as Recognition;
    desk.reflection = reflection;
    desk.findings = [
      ...desk.findings.filter(({ text }) => !findings.includes(text)),
      ...findings.map((text) => ({ at: turn.now, text })),
    ].slice(-FINDINGS_KEPT);
  },
};

const stewarding: JobRule<"steward", Upkeep> = {
  needs,
  describe: (...from) => ({ task: steward.task.parse(stewardBrief(...from)) }),
  finish(turn, upkeep, outcome) {
    const sight = sightOf(upkeep);
    const wake = conclude(turn, upkeep, outcome);
    if (!wake) return;
    const { summary, notes, question } = outcome.result as Stewarding;
    deskOf(upkeep).last = { at: turn.now, summary, notes, states: statesOf(sight.items) };
    record(turn, { role: "steward", text: "wrote a summary", words: summary });
    const asked =
      question &&
      ask(turn, upkeep, {
        text: question.text,
        options: question.options.map(({ text, action }) => ({
          text,
          bound: action && bind("steward", action, sight),
        })),
      });
    reply(turn, upkeep, wake.summons, stewardAnswer(upkeep, summary, asked));
  },
};

export const keeperJobs = { recognize, steward: stewarding };

/** Carries out a job's actions and ends its wake, which it returns if there was a result. */
function conclude(
  turn: Turn,
  upkeep: Upkeep,
  outcome: Finished<"recognize" | "steward">,
): Wake | undefined {
  const desk = deskOf(upkeep);
  const { wake } = desk;
  if (!wake) return undefined;
  if (outcome.failure || !outcome.result) {
    noteFailure(turn, upkeep, wake, outcome);
    return undefined;
  }
  const { role } = wake;
  const { accepted, dropped } = carryOut(turn, upkeep, role, sightOf(upkeep), outcome);
  if (dropped > 0 && accepted === 0)
    noteRejected(upkeep, role, "every action in it was invalid.", "results");
  else noteAccepted(upkeep, role, "results");
  desk.wake = undefined;
  return wake;
}

/** A wake that is left standing is run again. */
function noteFailure(turn: Turn, upkeep: Upkeep, wake: Wake, { failure }: Outcome): void {
  const { cause, detail } = failure ?? { cause: "bad-artifact", detail: "It holds no result." };
  if (cause === "interrupted") return;
  if (cause === "switched-off")
    return giveUp(turn, upkeep, `the Actions variable \`${STOP_VARIABLE}\` stops every job.`);
  const why = `${plain(stopReason({ cause, detail }))} ${clip(detail, 300)}`;
  if (cause === "run-failed" || cause === "crash") return void wake.failures.push(why);
  if (cause === "no-result" || cause === "bad-artifact")
    noteRejected(upkeep, wake.role, why, "results");
  giveUp(turn, upkeep, why);
}
