import type { CommandFailure, ReadComment } from "../../contracts/artifact.ts";
import type { ChangedPath } from "../../contracts/change.ts";
import type { Panel } from "../../contracts/panel.ts";
import type { Discovery } from "../../contracts/roles/implementer_discovery/contract.ts";
import type { PlannedChild } from "../../contracts/roles/planner/contract.ts";
import type { ReviewerTask, Verdict } from "../../contracts/roles/reviewer/contract.ts";
import type { StewardshipRole } from "../../contracts/stewardship.ts";
import type { Attempt, Feedback } from "../../contracts/task.ts";
import type { Place } from "./fact.ts";
import type { PersonsFinding } from "./memory/findings.ts";
import type { LedgerState } from "./memory/lessons.ts";
import type { ItemBase } from "./plan.ts";
import type { Docs } from "./review/docs.ts";
import type { Qa, QaRound } from "./review/qa-state.ts";
import type { Finding, Recheck } from "./review/rounds.ts";
import type { Meanings } from "./spec/meaning.ts";
import type { TestsSeen } from "./spec/tests-seen.ts";

/** Something that is implemented, reviewed and merged. */
export type Work = Child | PlanPull;

interface WorkBase extends ItemBase {
  title: string;
  body: string;
  criteria: string[];
  wording: { title?: string; body?: string };
  /** What the implementer said of its first whole change; later summaries are about fixes. */
  summary?: string;
  discovery?: Discovery;
  docs?: Docs;
  /** A job's change, waiting to be committed. */
  delivery?: Delivery;
  revision?: Revision;
  /** Its code is on its own branch. Until then it is held under `refs/planloom/`. */
  published: boolean;
  qa?: Qa;
  qaRound?: QaRound;
  review?: Review;
  /** The requirements that its review answers to. When they change, the review goes. */
  heldTo?: Meanings;
  /** What its code was written for, from a change of those requirements until it is approved again. */
  builtFor?: Meanings;
  /** The files that meet each requirement, as its implementer gave them. */
  trace?: Record<string, string[]>;
  /** What its reviews have raised, over all versions. */
  findings?: Finding[];
  verdicts?: ReviewerTask["earlier_verdicts"];
  pull?: Pull;
  /** Concerns that outlive a revision. The rest are read off the revision. */
  feedback: Feedback[];
  /** People's comments, in the order in which they are to be worked on. */
  remarks: Remark[];
  /** Some revision of it has been approved. */
  passed?: boolean;
  ledger?: LedgerState;
  /** The last version of the spec that was committed to its branch. */
  specVersion?: number;
  paused?: boolean;
  history: Attempt[];
  cycle: number;
  /** Automatic refer-backs since a person last renewed the budget. */
  referBacks: number;
  /** The revision whose refer-back has been counted, so that a retried job is not counted twice. */
  referredVersion?: string;
  /** How often its implementer has reported a prerequisite or a defect in the plan. */
  detours: number;
  /** Issues outside the plan whose code it needs. */
  waitsFor: Prerequisite[];
  /** Its branch needs what its target has gained. */
  behind?: boolean;
  /** It cannot take in its target, or its dependencies, without a job. */
  conflict?: Conflict;
  repairs: Repairs;
  /** The revision that a person was last told is ready to merge. */
  announced?: string;
  /** Where its branch was when a person deleted it. */
  lostHead?: string;
  /** What a person was last told that it waits for. */
  told?: string;
  end?: "landed" | "cancelled";
  /** The commit in which it landed. */
  landedAs?: string;
  tidied?: boolean;
}

export interface Child extends WorkBase {
  kind: "child";
  /** As the planner gave it. Its `id` there is an agent's text; ours is safe in a ref or a diagram. */
  planned: PlannedChild;
  /** The request's criteria that it meets. */
  satisfies: string[];
  dependsOn: string[];
  /** The planner's, until discovery gives a better one. */
  footprint: string[];
  discovered?: boolean;
  /** The only child of its plan: it has no issue or PR, and commits to the plan branch. */
  inline: boolean;
  issue?: { number: number; id: number };
  /** A digest of the text that its issue has. */
  filed?: string;
  /** The issue ids of the dependencies that GitHub has been told of. */
  linked: number[];
  /** Counts the times that it has had to take in the plan branch anew. */
  rebases: number;
  /** Its PR goes to the default branch, and has the final review. */
  direct?: boolean;
  priority?: number;
  /** A person has closed its issue, or cancelled it. */
  closed?: boolean;
  /** How it was closed: `by` an agent, and not a person; or because its work was `done` already. */
  takenOut?: { by?: StewardshipRole; done?: boolean };
  /** Its issue was deleted or transferred. */
  gone?: boolean;
  /** Somebody else has pushed to its branch. */
  shared?: boolean;
  /** The state of its dependencies in which their changes would not go together. */
  unstackable?: string;
}

export interface PlanPull extends WorkBase {
  kind: "plan-pull";
  branchExists?: boolean;
  /** The commit in which a child last landed on its branch. */
  tip?: string;
  /** For somebody else's pull request: where its code is, and what has been asked for. */
  guest?: {
    source?: { branch: string; base: string; fork: boolean };
    wantsReview?: boolean;
    wantsFix?: boolean;
  };
}

interface Conflict {
  /** What the assembly fixer or a person has told the resolver. */
  guidance: Feedback[];
  /** Why the resolver could not keep both sides. */
  gaveUp?: string;
}

/** What has been spent on making a piece of work fit with the rest. Each count has a budget. */
export interface Repairs {
  merges: number;
  fixes: number;
  flakes: number;
  tried: string[];
}

export interface Prerequisite {
  number: number;
  /** The request of the plan that it belongs to, if that is another issue. */
  request?: number;
  stale: boolean;
  /** Its code is on the default branch, and has yet to reach ours. */
  merged?: boolean;
  linked?: boolean;
  /** The work has been held up for it, so it is not dropped without a decision. */
  awaited?: boolean;
  /** Where a person asked for the wait, if no agent did. */
  linkedAt?: Place;
}

/** What a child's code stands on. */
export interface Footing {
  /** The version of each child that it depends on, directly or not, in its repository. */
  versions: Record<string, string>;
  rebases: number;
  /** How many of those had not landed. */
  unlanded: number;
}

export interface Delivery {
  job: string;
  /** The commit that the job started from. */
  parent: string;
  message: string;
  /** The revision that it makes, but for the commit. */
  revision: Omit<Revision, "head" | "version"> & { version?: string };
  /** For a merge: the work's own side, where `parent` is the other. */
  ours?: string;
  attempt?: Attempt;
  read?: ReadComment[];
  /** How far the documentation has come, once this is committed. */
  docs?: Docs;
  /** The ids of the people's comments that were waiting when its job ended. */
  answers: (string | undefined)[];
  /** Its commit under `refs/planloom/`, for a person to read before it goes on the branch. */
  preview?: string;
  /** The job's concerns: how many came from `feedback`, and the rest. */
  queued: number;
  derived: Feedback[];
  /** Whether it is being committed to the work's own branch. */
  toBranch?: boolean;
}

/** The code of a piece of work as it stands. */
export interface Revision {
  head: string;
  /** Names the change. It stays the same when only the commit that carries it is replaced. */
  version: string;
  /** A child's own change and the commit below it, unless others have committed to its branch. */
  own?: { base: string; change: ChangedPath[] };
  footing?: Footing;
  /** Left by a job that stopped early. */
  partial?: boolean;
  /** Why nothing needed to change. */
  noop?: string;
  gateFailure?: CommandFailure;
  tests?: TestsSeen;
  /** The work's own implementer made it, and ran the gate on it. */
  authored?: boolean;
  /** The paths in which an agent settled a conflict. */
  resolved?: string[];
  /** It has taken in its target once, to see whether that helps. */
  refreshed?: boolean;
}

export interface Review {
  version: string;
  verdict: Verdict;
  runUrl?: string;
  posted?: boolean;
  /** What the reviewer saw, to tell whether a rebase has changed anything. */
  saw: { commit?: string; base?: string };
  rebased?: boolean;
  /** The comments whose fixes it was to check. */
  fixes: Fix[];
  rechecks?: Recheck[];
  panel?: Panel;
  /** The writer who approved it despite a gap. */
  acceptedBy?: string;
  /** The repositories whose plan PRs were given some of its concerns. */
  passedOn?: string[];
}

export interface Pull {
  number: number;
  nodeId: string;
  title: string;
  draft: boolean;
  /** A webhook says that it has changed. */
  stale?: boolean;
  /** When CI last had a reason to start. */
  triggeredAt: number;
  ci?: { head: string; checks: Check[]; at: number };
  ciStale?: boolean;
  /** When to read it again, because GitHub has yet to say whether it can be merged. */
  poll?: { at: number; count: number };
  /** A rule wants it up to date with its target, and it is not. */
  outdated?: boolean;
  approvals: number;
  /** For each workflow run, the last attempt that we asked to have repeated. */
  reruns: Record<number, number>;
  /** CI is to be started again, by an empty commit. */
  nudge?: boolean;
  /** The commit that is in the merge queue. */
  queued?: string;
  dequeued?: boolean;
  leftEarly?: string;
  /** Why GitHub will not merge it yet. The next change to it brings another try. */
  refusal?: string;
  /** A webhook says that its reviews have changed. */
  discussionStale?: boolean;
  /** A digest of what people had said on it when it was last read. */
  heard?: string;
  /** As last read, including those in which no person has written. */
  resolvedThreads?: string[];
  /** People whose request for changes holds the landing. */
  heldBy?: string[];
  retitling?: { refused: string[]; checkIds: number[]; next?: string };
  /** Digests of what was last sent to GitHub. */
  shown: {
    body?: string;
    checks: Record<string, { head: string; digest: string; open: boolean; id?: number }>;
  };
}

export interface Check {
  id: number;
  name: string;
  /** `waiting` needs a person: an approval, or a re-run after a cancellation. */
  state: "passed" | "failed" | "running" | "waiting";
  evidence?: string;
  /** The workflow run that it belongs to, if Actions ran it. */
  run?: { id: number; attempt: number };
  /** It has failed, and so has the same check on the head of the base branch. */
  onBase?: boolean;
  /** It fails on the default branch too, so it is not held against a child. */
  excused?: boolean;
  /** A rule requires it, and nothing has reported it. */
  missing?: boolean;
  /** When it was first seen running. A rerun may come days after the commit. */
  since?: number;
  /** It has had its time to start, or to finish. */
  late?: boolean;
}

export type Fix = ReviewerTask["fixes"][number];

/** One comment of a person's, on its way to an agent and back. */
export interface Remark {
  /** Names the comment on GitHub. */
  key: string;
  at: Place;
  url?: string;
  thread?: { id: string; rootId: number; resolved: boolean };
  /** As an agent is given it. */
  said: Feedback;
  /** Raised by each edit, deletion and reopening. */
  version: number;
  change?: Feedback["change"];
  /** The last version that an agent's result says it has read. */
  delivered: number;
  /** It asks for nothing, so no agent is given it. */
  quiet?: boolean;
  /** Its author has been told that nothing will come of it. */
  listed?: boolean;
  /** The agents had passed the work when it came. */
  afterPass?: boolean;
  finding?: PersonsFinding;
  answer?: {
    body: string;
    resolved: boolean;
    commit?: string;
    posted?: boolean;
    checked?: boolean;
  };
}
