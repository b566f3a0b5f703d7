import type { KeyObject } from "node:crypto";
import type { BareRepo, Commit } from "./bare-repo.ts";

export type Level = "read" | "write";
export type Permissions = Record<string, Level>;

export interface Account {
  id: number;
  login: string;
  type: "User" | "Bot" | "Organization";
}

export interface GitHubApp {
  id: number;
  slug: string;
  bot: Account;
  /** The id that its first installation gets. */
  installationId: number;
  /** It is installed on all repositories of every owner who has not chosen otherwise. */
  everywhere: boolean;
  permissions: Permissions;
  events: string[];
  publicKey?: KeyObject;
  oauth?: { clientId: string; clientSecret: string; callback: string };
  webhook?: { url: string; secret: string };
  /** The latest attempts, newest first. A status of 0 means that nothing answered. */
  deliveries?: { id: number; guid: string; event: string; at: number; status: number }[];
}

export interface Installation {
  id: number;
  app: GitHubApp;
  owner: Account;
  /** Without these, it reaches all of its owner's repositories. */
  selected?: Set<Repo>;
  state: "active" | "suspended" | "deleted";
}

/** Whoever a token stands for. A person has no `permissions`; their role in a repository decides. */
export interface Actor {
  account: Account;
  app?: GitHubApp;
  permissions?: Permissions;
  /** A job's token reaches only its own repository. */
  only?: Repo;
  installation?: Installation;
  expiresAt?: number;
}

export interface Repo {
  id: number;
  owner: Account;
  name: string;
  slug: string;
  git: BareRepo;
  defaultBranch: string;
  private: boolean;
  archived: boolean;
  drafts: boolean;
  mergeMethods: ("squash" | "rebase" | "merge")[];
  rules: BranchRules[];
  /** Its plan has no rules: none is enforced, and asking for them is refused. */
  freePlan: boolean;
  /** GitHub takes a few reads to work out whether a pull request can be merged. */
  slowMergeable: boolean;
  /** Oldest first. */
  mergeQueue: QueueEntry[];
  roles: Map<string, "admin" | "write" | "read">;
  secrets: Record<string, string>;
  /** By their names, in capitals. */
  variables: Record<string, string>;
  /** The repository that this one is a fork of. */
  parent?: Repo;
  /** Commits that GitHub made, and so signed. */
  verified: Set<string>;
  /** Issues and pull requests, which share their numbers. */
  issues: Issue[];
  checkRuns: CheckRun[];
  statuses: Status[];
  runs: Run[];
}

/** One ruleset, or one classic protection rule. The repository's admins may bypass it. */
export interface BranchRules {
  /** A pattern. Without one, the rules are the default branch's. */
  branch?: string;
  classic?: boolean;
  requiredChecks?: string[];
  strict?: boolean;
  /** Even 0 means that changes need a pull request. */
  approvals?: number;
  codeOwners?: boolean;
  signed?: boolean;
  queue?: boolean;
  /** Only a ruleset can limit these. */
  methods?: Repo["mergeMethods"];
}

export interface QueueEntry {
  issue: PullIssue;
  head: string;
  by: Account;
  /** The merge that is being checked, and the commit that it was made on. */
  group?: { ref: string; sha: string; base: string };
}

export interface Authored {
  id: number;
  user: Account;
  body: string;
  createdAt: string;
  updatedAt: string;
  editedAt?: string;
}

export interface Comment extends Authored {
  reactions: string[];
  /** By login and content: each account gives each reaction once. */
  reactionIds: Map<string, number>;
}

export interface Issue extends Authored {
  number: number;
  title: string;
  state: "open" | "closed";
  stateReason: string | null;
  closedAt: string | null;
  labels: string[];
  comments: Comment[];
  /** Who has changed each, in order. */
  editors: Record<"title" | "body", { by: Account; at: string }[]>;
  events: IssueEvent[];
  parentId?: number;
  blockedBy: number[];
  pinned?: boolean;
  pull?: Pull;
}

export interface IssueEvent {
  id: number;
  event: string;
  actor: Account;
  label?: string;
  createdAt: string;
}

export type PullIssue = Issue & { pull: Pull };

export interface Pull {
  head: { ref: string; sha: string; fork?: Repo };
  base: { ref: string; sha: string };
  draft: boolean;
  stats: { commits: number; additions: number; deletions: number; changed_files: number };
  merge?: { sha: string; by: Account };
  /** How often it has been asked about since either end last moved. */
  asked?: { ends: string; times: number };
  reviews: Review[];
  comments: ReviewComment[];
}

export type MergeableState = "unknown" | "dirty" | "behind" | "blocked" | "clean";

export interface Review extends Authored {
  state: "PENDING" | "APPROVED" | "CHANGES_REQUESTED" | "COMMENTED" | "DISMISSED";
  commit: string;
}

export interface Place {
  path: string;
  /** Without one, the place is the whole file. */
  line?: number;
  side: "LEFT" | "RIGHT";
  startLine?: number;
  startSide?: "LEFT" | "RIGHT";
}

export interface ReviewComment extends Comment, Place {
  reviewId: number;
  /** One object, shared by all the comments of the thread. */
  thread: ReviewThread;
  hunk: string;
  commit: string;
}

export interface ReviewThread {
  id: number;
  resolved: boolean;
}

export interface Annotation {
  path: string;
  start_line: number;
  end_line: number;
  annotation_level: string;
  message: string;
}

export interface CheckRun {
  id: number;
  suiteId: number;
  app: GitHubApp;
  name: string;
  head: string;
  status: string;
  conclusion: string | null;
  externalId: string;
  detailsUrl?: string;
  output: { title?: string; summary?: string };
  annotations: Annotation[];
  actions: { label: string; description: string; identifier: string }[];
  /** For a job of a workflow run. */
  log?: string;
  failedStep?: string;
  createdAt: string;
  completedAt?: string;
}

export interface Status {
  id: number;
  sha: string;
  context: string;
  state: string;
  description: string | null;
  creator: Account;
  createdAt: string;
}

export interface Run {
  id: number;
  suiteId: number;
  attempt: number;
  name: string;
  title: string;
  path: string;
  event: string;
  actor: Account;
  triggeringActor: Account;
  branch: string;
  head: Commit;
  status: "queued" | "in_progress" | "completed";
  conclusion: string | null;
  /** The attempt in which each job passed. */
  passedIn: Map<string, number>;
  artifacts: Artifact[];
  cancel: AbortController;
  createdAt: string;
}

export interface Artifact {
  id: number;
  name: string;
  zip: Buffer;
  finalized: boolean;
}
