import type { Loss } from "../flow/reach/sites.ts";

const LOSSES: Record<Loss, { happened: string; next: string }> = {
  archived: { happened: "is archived", next: "unarchive it" },
  suspended: { happened: "is in a suspended installation", next: "unsuspend the App" },
  removed: { happened: "is out of the App's reach", next: "install the App on it again" },
  apart: { happened: "now has another owner than this repository", next: "give both one owner" },
  deleted: { happened: "was deleted", next: "comment `/plan` to plan again without it" },
};

export function lossReason(repo: string, loss: Loss): string {
  return `${repo} ${LOSSES[loss].happened}`;
}

export function lossRemedy(loss: Loss): string {
  return LOSSES[loss].next;
}

export function lossMessage(repo: string, loss: Loss): string {
  const next = lossRemedy(loss).replace(/^./, (first) => first.toUpperCase());
  return loss === "deleted"
    ? `This plan has ended, because ${lossReason(repo, loss)}. ${next}.`
    : `This plan is waiting, because ${lossReason(repo, loss)}. ${next} and the plan goes on by itself, or comment \`/cancel\`.`;
}

export function returnMessage(): string {
  return "Planloom can reach this plan's repositories again, and goes on where it left off. Repeat any command from the meantime that gets no reaction.";
}
