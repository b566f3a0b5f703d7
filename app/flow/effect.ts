import type { CommandFailure, Notes, ReadComment } from "../../contracts/artifact.ts";
import type { ChangedPath } from "../../contracts/change.ts";
import type { Job } from "../../contracts/job.ts";
import type { Lesson } from "../../contracts/lessons.ts";
import type { Probe } from "../../contracts/probe.ts";
import type { SpecFinding } from "../../contracts/spec/finding.ts";
import type { TestOrder } from "../../contracts/spec/skeletons/order.ts";
import type { Spec } from "../../contracts/spec/spec.ts";
import type { SeenItem, StewardshipRole } from "../../contracts/stewardship.ts";
import type { Feedback } from "../../contracts/task.ts";
import type { CheckView } from "../views/checks.ts";
import type { ReviewView } from "../views/review.ts";
import type { Discussion } from "./conversation/discussion.ts";
import type { Amounts } from "./jobs/budget.ts";
import type { Clash, Found, Needs } from "./jobs/source.ts";
import type { LedgerCommit, LedgerResult, Lifted } from "./memory/lessons.ts";
import type { Observation } from "./memory/observations.ts";
import type { ProbeItem, Repo } from "./plan.ts";
import type { Act, Signal } from "./stewardship/act.ts";
import type { Summons } from "./stewardship/desk.ts";
import type { Filing, Proposed } from "./stewardship/filing.ts";
import type { Rung } from "./stewardship/triage-state.ts";
import type { Failure, RepoProblem } from "./stop.ts";
import type { Check } from "./work-state.ts";

/** What a run has used, as far as it left an account. */
export interface Usage extends Partial<Amounts> {
  roles?: { role: string; usd: number }[];
}

/** A job's artifact, after the App has checked it. */
export interface Outcome extends Usage {
  runUrl: string;
  /** Valid for the job's lead role. */
  result?: unknown;
  change?: ChangedPath[];
  gateFailure?: CommandFailure;
  notes?: Notes;
  read?: ReadComment[];
  /** Where the App has stored them. */
  screenshots?: { test: string; commit: string; path: string }[];
  failure?: Failure;
}

export type Landing =
  | { landed: true; as?: string }
  | { landed: false; because: "moved" | "conflict" | "behind" | "queued" | "discussion" }
  | { landed: false; because: "refused"; detail: string };

/** Everything that flow can ask for, as `[what it is given, what it reports]`. */
interface Effects {
  wake: [object, void];
  "read-repo": [object, { repo: Repo } | { problem: RepoProblem }];
  "read-setup": [object, { repo: Repo } | { problem: RepoProblem }];
  "propose-setup": [{ invited: boolean }, { onboarding?: number; upgrade?: number }];
  "check-settings": [{ number: number; head: string }, { checked: boolean }];
  "release-requests": [object, void];
  "pass-observations": [{ observations: Observation[]; from: string }, void];
  "read-paused": [object, { paused: StewardshipRole[] }];
  "pass-pause": [{ role: Rung }, void];
  signal: [{ signal: Signal }, void];
  direct: [{ to: number; acts: Act[] }, void];
  "pass-filing": [{ filing: Filing }, void];
  "propose-remedy": [
    { filing: Filing; signature: string; known?: number },
    { filing: Filing; signature: string } & Proposed,
  ];
  "read-desk": [object, { repo: Repo; items: SeenItem[] } | { problem: RepoProblem }];
  "read-fate": [{ number: number }, { number: number; fate: "open" | "taken up" | "declined" }];
  "pass-summons": [{ summons: Summons }, void];
  "show-notebook": [{ number?: number; body: string }, { number: number }];

  "read-neighbour": [object, { repo: Repo } | { unavailable: string }];

  locate: [{ job: string } & Needs, { job: string } & (Found | { clash: Clash })];
  /** The `tests` are written into the job's `skeletons`. */
  dispatch: [
    { job: Job; branch: string; tests?: TestOrder },
    { job: string; runId: number; runUrl: string; ended?: boolean },
  ];
  collect: [
    { job: string; runId: number; dispatched: boolean },
    { job: string; outcome?: Outcome },
  ];
  "read-usage": [{ job: string; runId: number }, { job: string; usage?: Usage }];
  "post-clearance": [
    { number: number; body: string; codes: string[] },
    { codes: string[]; commentId: number },
  ];
  "cancel-run": [{ job: string; runId: number }, void];

  "ensure-branch": [{ branch: string; from: { branch: string } | { commit: string } }, void];
  commit: [
    {
      job: string;
      parent: string;
      ours?: string;
      message: string;
      to: { ref: string } | { hold: string };
    },
    { head: string; parent: string } | { conflict: true },
  ];
  publish: [
    { ref: string; onto: string; change: ChangedPath[]; message: string },
    { head: string; parent: string } | { conflict: true } | { redundant: true },
  ];
  "merge-target": [
    { branch: string; target: string },
    { head?: string; parent?: string } | { conflict: true },
  ];
  "release-held": [{ prefix: string }, void];
  "empty-commit": [{ ref: string; parent: string; message: string }, { head?: string }];
  "write-lessons": [
    LedgerCommit & { learn: Lesson[]; unlearn: Lesson[]; lifted?: Lifted },
    LedgerResult & { learn: Lesson[]; unlearn: Lesson[] },
  ];
  "lift-lessons": [LedgerCommit & { target: string }, LedgerResult & { lifted?: Lifted }];
  "write-spec": [
    LedgerCommit & { version: number; path: string; text: string },
    LedgerResult & { version: number },
  ];
  "delete-ref": [{ ref: string; head: string }, void];

  "file-issue": [{ title: string; body: string; parentId: number }, { number: number; id: number }];
  "find-work": [
    { branch: string } | { title: string; issue?: number },
    { issue?: { number: number; id: number }; head?: string; landed?: { as?: string } },
  ];
  "file-follow-up": [
    { criterion: string; existing?: number; title: string; body: string },
    { criterion: string; number: number },
  ];
  "file-fault": [
    {
      key: string;
      title: string;
      body: string;
      cause: "default-branch" | "capability-gap";
      reason: string;
    },
    { number: number; cause: "default-branch" | "capability-gap"; reason: string },
  ];
  "edit-issue": [{ number: number; body: string }, void];
  "link-blocker": [{ number: number; blockerId: number; linked: boolean }, void];
  "post-proposal": [
    { job: string; number: number; body: string; specVersion?: number },
    { job: string; commentId: number },
  ];
  "check-prerequisite": [
    { number: number; blocked?: number; link: boolean },
    { number: number; state: "waiting" | "merged" | "refused"; request?: number; reason?: string },
  ];
  "check-probe": [{ probe: Probe; merged?: string }, Pick<ProbeItem, "state" | "evidence">];
  "solve-spec": [
    { version: number; spec: Spec; bound: Spec[] },
    { version: number; findings: SpecFinding[]; ungenerated: string[] },
  ];
  "close-issue": [{ number: number; reason: "completed" | "not_planned" }, void];
  comment: [{ number: number; body: string }, void];

  "open-pull": [
    { branch: string; base: string; title: string; body: string; draft: boolean; askedAt: number },
    (
      | {
          number: number;
          nodeId: string;
          title: string;
          draft: boolean;
          head: string;
          closed: boolean;
        }
      | { empty: true }
    ),
  ];
  "inspect-pull": [
    { number: number },
    {
      state: "open" | "closed" | "merged";
      head: string;
      title: string;
      draft: boolean;
      mergedAs?: string;
      mergeable?: boolean;
      base: string;
      outdated: boolean;
    },
  ];
  "retitle-pull": [{ number: number; title: string }, { title: string }];
  dequeue: [{ nodeId: string }, void];
  "mark-ready": [{ nodeId: string }, void];
  "close-pull": [{ number: number }, void];
  "read-tests": [
    { key: string; commit: string; beside: string[]; prefix: string; tests?: TestOrder },
    { key: string; paths: string[]; differing: string[] },
  ];
  "read-checks": [{ head: string }, { head: string; checks: Check[] }];
  rerun: [{ id: number; attempt: number }, { id: number; started: boolean }];
  "read-discussion": [{ number: number }, Discussion];
  "answer-thread": [
    { number: number; id: string; rootId: number; body?: string; resolved?: boolean },
    { id: string; resolved?: boolean },
  ];
  react: [{ kind: "comment" | "review-comment"; id: number }, void];
  steer: [{ job: string; feedback: Feedback[] }, void];
  "end-steering": [{ job: string }, void];
  "read-source": [
    { number: number },
    {
      nodeId: string;
      title: string;
      body: string;
      draft: boolean;
      open: boolean;
      head: string;
      branch: string;
      base: string;
      fork: boolean;
      outside: boolean;
    },
  ];
  "post-review": [
    { number: number; head: string; review: ReviewView },
    { runUrl?: string; resolved?: string[] },
  ];
  land: [
    { number: number; head: string; base: string; heard?: string; title: string; message: string },
    Landing,
  ];

  "show-status": [
    { number: number; body: string; commentId?: number },
    { commentId: number; digest: string },
  ];
  "show-label": [{ number: number; add?: string; remove: string[] }, { label?: string }];
  "show-check": [
    { head: string; check: CheckView; checkId?: number },
    { name: string; id: number },
  ];
  "show-body": [{ number: number; section: string }, { number: number; digest: string }];
}

export type EffectType = keyof Effects;
export type EffectInput<Type extends EffectType> = Effects[Type][0];
export type EffectResult<Type extends EffectType> = Effects[Type][1];

export interface Effect<Type extends EffectType = EffectType> {
  /** Unique for good. It is also the key by which a repeat finds its own earlier write. */
  id: string;
  type: Type;
  repo: string;
  item?: string;
  input: EffectInput<Type>;
  notBefore?: number;
  /** It has been tried before, and may have reached GitHub. */
  again?: boolean;
}
