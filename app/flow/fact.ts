import type { Command } from "./conversation/parse-command.ts";
import type { Effect, EffectInput } from "./effect.ts";
import type { Reservation, Resource } from "./jobs/budget.ts";
import type { Request } from "./plan.ts";
import type { Whereabouts } from "./reach/sites.ts";

/** An issue or a pull request. */
export interface Place {
  repo: string;
  number: number;
}

/** All that is needed to start a plan for an issue, as that issue read at the time. */
export interface Origin {
  by: string;
  planId: string;
  installation: number;
  request: Omit<Request, "criteria">;
  /** Somebody without write access wrote or edited it. Looked up after the fact is stored. */
  outside?: boolean;
  /** When the label or the command was given, by GitHub's clock. */
  saidAt: number;
  /** The sweep found it, so `request` may be later than that. */
  swept?: boolean;
  /** Somebody else has edited an outsider's text since then. Looked up with `outside`. */
  altered?: boolean;
}

/** A repository, and the installation that reaches it. */
export interface Site {
  installation: number;
  repoId: number;
  repo: string;
}

/** Looked up after the fact is stored: where the repositories are, and what counts of the shelved facts. */
interface Reached {
  now?: Whereabouts;
  unshelved?: Fact[];
}

/** Something that happened. A fact with `by` counts only if that person has write access. */
export type Fact =
  | ({ type: "labelled" } & Origin)
  | ({
      type: "command";
      at: Place;
      /** What it was written on. */
      subject: "issue" | "pull" | "closed";
      /** 0 unless it is a comment in the conversation, whose ids tell which came first. */
      commentId: number;
      /** What to react to. A review's own text takes no reaction. */
      source?: { kind: "comment" | "review-comment"; id: number };
      commands: Command[];
    } & Origin)
  | { type: "button"; by: string; at: Pick<Place, "repo">; head: string; verb: "retry" | "cancel" }
  | { type: "discussion-changed"; at: Place }
  | { type: "pull-changed"; at: Place }
  | { type: "dequeued"; at: Place; reason: string }
  | { type: "branch-deleted"; repo: string; branch: string; head: string }
  | { type: "checks-changed"; head: string }
  /** It is `gone` if it was deleted or transferred. */
  | { type: "issue-closed"; at: Place; gone?: boolean }
  | { type: "relabelled"; by: string; at: Place; labels: string[] }
  /** Something was pushed to a default branch, or a workflow ended there. */
  | { type: "default-changed"; repo: string; pushed: boolean; settings: boolean }
  | { type: "organisation-settings-changed" }
  /** The App can reach a repository. It is `invited` if a person chose that one by name. */
  | ({ type: "repo-seen"; invited: boolean } & Site)
  | ({ type: "repos-changed" } & Reached)
  /** Its repository is out of reach. It was `tried` if an earlier attempt may have taken effect. */
  | ({ type: "effect-shelved"; effect: Effect; tried: boolean } & Reached)
  | { type: "fact-shelved"; fact: Fact }
  /** GitHub shows that the plan did more than the store knows of, at `time` or up to `serial`. */
  | { type: "overtaken"; time: number; serial: number; statusId?: number }
  /** A request has our state label, and the store has no plan for it. */
  | { type: "forgotten"; origin: Origin }
  | ({ type: "setup-proposed"; pull: number } & Site)
  | ({ type: "observed" } & EffectInput<"pass-observations"> & Site)
  | ({ type: "summoned" } & EffectInput<"pass-summons"> & Site)
  | ({ type: "signalled" } & EffectInput<"signal"> & Site)
  /** What the steward or the recognizer wants of this plan. */
  | ({ type: "directed" } & Pick<EffectInput<"direct">, "acts">)
  | ({ type: "role-paused"; repoId: number } & EffectInput<"pass-pause">)
  | ({ type: "filing-passed" } & EffectInput<"pass-filing"> & Site)
  | ({ type: "pull-pushed"; number: number; head: string } & Site)
  /** The first run in a repository has passed or failed. */
  | { type: "checkup-ended" }
  | { type: "run-ended"; job?: string; runId: number }
  /** A run has been running, or waiting for a runner, for too many `minutes`. */
  | {
      type: "run-late";
      runId: number;
      lateness: "silent" | "queued" | "unstarted";
      minutes: number;
    }
  | { type: "aged" }
  | { type: "slot-granted"; job: string; reserved: Reservation }
  | { type: "day-capped"; resource: Resource }
  | { type: "effect-done"; effect: string; result?: unknown }
  | { type: "effect-withdrawn"; effect: string }
  | { type: "effect-failed"; effect: string; detail: string };

export type FactOf<Type extends Fact["type"]> = Extract<Fact, { type: Type }>;
