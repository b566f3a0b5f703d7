import { isQuestion } from "../../../contracts/role.ts";
import { waitMessage } from "../../views/messages.ts";
import { awaitedFromPeople } from "../../views/states.ts";
import { stopMessage, stopReason } from "../../views/stops.ts";
import { plainStop } from "../../views/triage.ts";
import type { Outcome } from "../effect.ts";
import { isWork, itemsOf } from "../lookup.ts";
import type { Item } from "../plan.ts";
import { giveUp, takeForTriage } from "../stewardship/triage.ts";
import type { Stop } from "../stop.ts";
import type { Turn } from "../turn.ts";
import { reportCheckup } from "../upkeep/checkup.ts";
import type { Work } from "../work-state.ts";

/** Stops an item until a person acts, and tells them, once for each cause. Triage may have a try first. */
export function park(turn: Turn, item: Item, stop: Stop): void {
  const { plan } = turn;
  if (plan.end || (isWork(item) && item.end)) return;
  if (item.kind === "triage") return giveUp(turn, plainStop(stop));
  const told = itemsOf(plan).some(
    (other) =>
      other.stop &&
      (follows(stop, other.stop) ||
        ((other === item || isShared(stop)) && stopReason(other.stop) === stopReason(stop))),
  );
  if (item.stop?.cause !== stop.cause) item.stoppedAt = turn.now;
  item.stop = stop;
  const { repo, number } = plan.request;
  if (item.kind === "upkeep") reportCheckup(turn, item);
  else if (!told && !takeForTriage(turn, item, stop))
    turn.send(repo, "comment", { number, body: stopMessage(plan, item, stop) });
}

/** GitHub closes the pull requests into a branch that is deleted. */
function follows(stop: Stop, earlier: Stop): boolean {
  return stop.cause === "pull-closed" && earlier.cause === "branch-deleted";
}

/** Causes that strike every item alike, and that one fix and one `/retry` cure for all. */
function isShared({ cause }: Stop): boolean {
  return [
    "model-key",
    "version",
    "plan-budget",
    "sandbox",
    "provider",
    "setup",
    "refused",
    "github",
    "run-failed",
  ].includes(cause);
}

/** For a job that returned a question or a failure in place of its result. */
export function parkUnfinished(
  turn: Turn,
  item: Item,
  { result, failure, runUrl, change = [] }: Outcome,
  proposal?: string,
): void {
  if (isQuestion(result)) {
    const { questions } = turn.plan;
    const question = { number: questions.length + 1, ...result.question };
    questions.push({ ...question });
    return park(turn, item, { cause: "question", ...question });
  }
  const { cause, detail } = failure ?? { cause: "bad-artifact", detail: "It holds no result." };
  if (cause === "interrupted" || cause === "switched-off") return;
  park(turn, item, { cause, detail, runUrl, kept: change.length > 0, proposal });
}

/** Says once, on its pull request, that finished work waits for something only a person can give. */
export function tellOfWait(turn: Turn, work: Work): void {
  const awaited = awaitedFromPeople(work);
  const told = `${work.revision?.version} ${awaited.join()}`;
  if (awaited.length === 0 || !work.pull || work.told === told) return;
  work.told = told;
  turn.send(work.repo, "comment", {
    number: work.pull.number,
    body: waitMessage(turn.plan, work, awaited),
  });
}
