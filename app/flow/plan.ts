import type { JobKind } from "../../contracts/job.ts";
import type { Probe } from "../../contracts/probe.ts";
import type { PlanDefect } from "../../contracts/roles/implementer/contract.ts";
import type { SpecDefect } from "../../contracts/roles/implementer/spec.ts";
import type { Discovery } from "../../contracts/roles/implementer_discovery/contract.ts";
import type { ProposedPlan } from "../../contracts/roles/planner/contract.ts";
import type { Settings } from "../../contracts/settings.ts";
import type { TestLayout } from "../../contracts/spec/skeletons/layout.ts";
import type { Feedback } from "../../contracts/task.ts";
import type { EffectType } from "./effect.ts";
import type { Origin } from "./fact.ts";
import type { Amounts, Reservation, Resource } from "./jobs/budget.ts";
import type { Mode } from "./planning/modes.ts";
import type { Skips } from "./planning/skips.ts";
import type { Shelf, Whereabouts } from "./reach/sites.ts";
import type { Rules } from "./review/rules-type.ts";
import type { Meanings } from "./spec/meaning.ts";
import type { SpecRecord, SpecRound } from "./spec/state.ts";
import type { Oversight } from "./stewardship/oversight.ts";
import type { Age } from "./stewardship/rules-age.ts";
import type { Stuck, Triage } from "./stewardship/triage-state.ts";
import type { Stop } from "./stop.ts";
import type { Upkeep } from "./upkeep/upkeep.ts";
import type { Child, Fix, Footing, PlanPull, Work } from "./work-state.ts";

/** Everything that Planloom knows about one request. It is stored as JSON. */
export interface Plan extends Whereabouts {
  /** Tells this plan from an earlier one for the same issue. */
  id: string;
  startedBy: string;
  /** What its start label asks for. Without one, it builds. */
  mode?: Mode;
  /** What the request said to skip, when its settings were taken. */
  skips?: Pick<Skips, "phases" | "unknown">;
  /** When it was first decided. */
  since?: number;
  age?: Age;
  /** When its latest job ended. */
  lastJobAt?: number;
  request: Request;
  /** The repositories that it may change, by slug. Empty until its own has been read. */
  repos: Record<string, Repo>;
  planning: Planning;
  spec?: SpecRecord;
  /** The requirements as they were when each last had a child, or the planner was asked for one. */
  assigned?: Meanings;
  neighbours: Neighbour[];
  children: Child[];
  /** One for each repository that the plan changes. */
  planPulls: PlanPull[];
  descoped: DescopedCriterion[];
  probes: ProbeItem[];
  triage?: Triage;
  questions: Question[];
  /** What people said with `/replan` and `/add`, which every later task is told. */
  directions: { text: string; author: string }[];
  /** Roles that gave no result, for people to read. */
  gaps: string[];
  /** What people have let through with `/approve`. */
  approvals?: { author: string; of: "spec" | "plan" | "code" | "duplicate" }[];
  /** Settled use. All but `jobs` carries over to a later plan for the same request. */
  spent: Amounts & { jobs: number };
  /** What `/resume` has added to its caps. */
  raised: Amounts;
  dropped: DroppedJob[];
  delay?: Delay;
  /** How many times in a row the model's provider has refused its jobs. */
  outages: number;
  /** The last day on which it said that the day's cap was reached. */
  toldOfDay?: number;
  /** Somebody without write access had a hand in the request. */
  outside?: boolean;
  /** The held code that a person has been asked to approve. The ids are those of comments. */
  clearance?: { codes: string[]; shownIn?: number; approvedIn?: number };
  /** The code that a person has approved, by digest. */
  cleared: string[];
  /** The protected paths that a writer has allowed it to change, by repository. */
  allowed: Record<string, string[]>;
  /** The repositories in which it keeps commits under `refs/planloom/`. */
  holdsIn: string[];
  /** How many batches of people's comments it has had. */
  batches: number;
  /** The jobs that have been sent feedback through a ref, which is deleted when they end. */
  steered: { repo: string; job: string }[];
  /** It only stands for somebody's pull request, which is its request and its one piece of work. */
  guest?: boolean;
  /** It stands for no request, and looks after the repository itself. It never ends. */
  upkeep?: Upkeep;
  oversight?: Oversight;
  paused?: boolean;
  /** A person's choice, which overrides the request's labels. */
  priority?: number;
  /** A person closed the request, or cancelled the plan. */
  closed?: boolean;
  /** The request was deleted or transferred. */
  gone?: boolean;
  /** Everything is on the default branch. The plan ends once its probes are satisfied too. */
  merged?: boolean;
  /** `unstarted` is a record that was made only to answer a comment. */
  end?: "merged" | "cancelled" | "unstarted";
  /** Effects that have been asked for and have not reported back, by id. */
  pending: Record<string, { type: EffectType; item?: string }>;
  shelf?: Shelf;
  hearing: Hearing;
  /** The ids of the earlier plans for the same issue. */
  past: string[];
  /** It stands for a plan that only GitHub knows of, until `/resume` starts another. */
  forgotten?: boolean;
  /** GitHub may hold work of this plan's that the store has lost. */
  recovery?: {
    /** It waits for `/resume`, and `stop` is what its planning waited for before that. */
    parked?: { stop?: Stop };
    /** The work that has been looked for on GitHub since. */
    found: string[];
  };
  /** The last number used in an id. */
  serial: number;
  wakeAt?: number;
  shown: { label?: string; status?: { digest: string; at: number }; commentId?: number };
}

/** What tells a label or a command that comes late from a new one. Times are GitHub's. */
export interface Hearing {
  /** When the plan was started, or was found to be behind GitHub. */
  from: number;
  /** The latest command, and the highest id among those in a conversation. */
  lastAt: number;
  lastId: number;
  /** Start labels that only a webhook, or only the sweep, has told of so far. */
  labels: Pick<Origin, "by" | "saidAt" | "swept">[];
}

export interface Request {
  repo: string;
  repoId: number;
  number: number;
  id: number;
  title: string;
  body: string;
  labels: string[];
  criteria: string[];
}

export interface Repo {
  id: number;
  nodeId: string;
  slug: string;
  visibility: string;
  url: string;
  /** The App may change its workflow files. */
  writesWorkflows: boolean;
  defaultBranch: string;
  mergeMethod: "squash" | "rebase" | "merge";
  settings: Settings;
  recentSubjects: string[];
  /** It has a commitlint configuration. */
  lintsCommits: boolean;
  pullTemplate?: string;
  /** Read only for a spec-first plan. */
  testLayout?: TestLayout;
  /** What GitHub demands of a merge into the default branch, and into the plan branch. */
  rules: { default: Rules; plan: Rules };
  /** What its merged plans have cost, if it has had any. */
  usdPerPoint?: number;
}

/** Anything that runs jobs, one at a time, and that can stop for a person. */
export type Item = Planning | Neighbour | Work | ProbeItem | Upkeep | Triage;

export interface ItemBase {
  id: string;
  repo: string;
  job?: ActiveJob;
  stop?: Stop;
  stoppedAt?: number;
  stuck?: Stuck;
  lastRunUrl?: string;
  /** Its last run was lost, and its job is being run again. */
  lostRun?: boolean;
}

export interface Readable extends ItemBase {
  /** Its repository and settings must be read before the plan's next job. */
  unread: boolean;
  /** That reading also replaces `setup`, `gate`, `qa` and `ignored_checks`, because a person has just mended them. */
  mended?: boolean;
}

export interface Planning extends Readable {
  kind: "planning";
  /** What the planner is to do. The first is under way. */
  orders: Order[];
  rationale?: string;
  /** The roles that have run in its jobs. */
  heardFrom?: string[];
  /** A person has said to start although the first run in the repository failed. */
  unchecked?: boolean;
}

export type Order = PlanOrder | AmendOrder;

/** With a `specDefect` it amends the spec, and otherwise the task of its work. */
export interface AmendOrder {
  kind: "amend";
  work: string;
  defect?: PlanDefect;
  specDefect?: SpecDefect;
  directions: Feedback[];
  spec?: SpecRound;
}

export interface PlanOrder {
  kind: "new" | "replan" | "add";
  directions: Feedback[];
  /** The work that asked for this addition, if no person did. */
  prerequisite?: { work: string; description: string; kind: "blocking" | "followup" };
  /** A person has said to go on although it looks like a duplicate. */
  insisted?: boolean;
  /** Only an agent wanted it, so it ends no stop that is a person's to end. */
  unasked?: boolean;
  /** A proposal that a person sent back. */
  previous?: ProposedPlan;
  proposal?: Proposal;
  spec?: SpecRound;
}

export interface Proposal extends Showing {
  plan: ProposedPlan;
  /** Why a person must approve it. With no reason, it is adopted at once. */
  reasons: string[];
}

/** Something that is put before a person to approve. */
export interface Showing {
  /** The comment that shows it, and the latest `/approve`. Comment ids only ever grow. */
  shownIn?: number;
  approvedIn?: number;
  job: string;
}

/** Another repository that the settings name. */
export interface Neighbour extends Readable {
  kind: "neighbour";
  unavailable?: string;
  survey?: { job: string; discovery?: Discovery };
}

export interface DescopedCriterion {
  criterion: string;
  rationale: string;
  wanted: { number: number } | { title: string; body: string };
  issue?: number;
}

export interface ProbeItem extends ItemBase {
  kind: "probe";
  text: string;
  probe: Probe;
  state: "pending" | "satisfied" | "failed";
  evidence?: string;
  stale: boolean;
}

export interface ActiveJob {
  id: string;
  kind: JobKind;
  /** `queued` waits for a slot of the installation's; `starting` has one. */
  state: "queued" | "starting" | "running";
  commit?: string;
  base?: string;
  /** For a merge: the work's own side of it. */
  ours?: string;
  /** For work: the revision that it started from, and what that stood on. */
  version?: string;
  footing?: Footing;
  /** The concerns that its task carried, of which the first `queued` came from `feedback`. */
  concerns?: Feedback[];
  queued?: number;
  reserved?: Reservation;
  /** For a review: the fixes that it was given to check. */
  fixes?: Fix[];
  /** What has been sent to it since it started. */
  steered?: Feedback[];
  /** Its run has been cancelled by a pause, and what it leaves is kept. */
  interrupted?: boolean;
  /** A person has been told that it waits for a runner. */
  toldOfQueue?: boolean;
  runId?: number;
  /** Runs that webhooks say have ended. There is a second only if a dispatch was repeated. */
  endedRuns: number[];
}

export interface Question {
  number: number;
  text: string;
  options: string[];
  /** It is open only while the stop that it is about lasts. */
  ofTriage?: boolean;
  answer?: { text: string; author: string };
}

/** A job whose result is no longer wanted, until its use has been counted. */
export interface DroppedJob extends Pick<ActiveJob, "id" | "runId" | "reserved"> {
  repo: string;
  repoId: number;
  lookAt: number;
  cancelledAt?: number;
  /** How many looks at its run in a row have had no answer. */
  unanswered?: number;
}

/** No job starts before `until`, because the day's cap is reached or the model's provider refuses. */
export interface Delay {
  until: number;
  cause: Resource | "provider";
  repo?: string;
}
