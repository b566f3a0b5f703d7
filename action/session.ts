import type { Notes, RoleRun } from "../contracts/artifact.ts";
import type { Checkout } from "../contracts/role.ts";
import type { Settings } from "../contracts/settings.ts";
import type { Conversation } from "./engines/engine.ts";
import type { Inbox } from "./inbox.ts";
import type { Inputs } from "./inputs.ts";
import type { Purse } from "./proxy/purse.ts";
import type { Repository } from "./repository.ts";
import type { Sandbox } from "./sandbox/index.ts";
import type { Workspace } from "./workspace.ts";

/** What every step of one job works with. */
export interface Session {
  inputs: Inputs;
  settings: Settings;
  repository: Repository;
  workspace: Workspace;
  sandbox: Sandbox;
  /** Aborts, with a `JobStopped`, when the job's time is up or its run is cancelled. */
  signal: AbortSignal;
  /** When its time is up, in milliseconds since 1970. */
  endsAt: number;
  /** What all of the job's agents have spent. */
  purse: Purse;
  /** Numbers the role runs in the order in which they start. */
  nextRun: () => number;
  /** The record of each role run so far. */
  runs: RoleRun[];
  /** What the job has found so far, which is kept however it ends. */
  notes: Notes;
  /** The paths of other repositories, for a planner's checks. */
  elsewhere?: Checkout["elsewhere"];
  /** For an agent that people can steer while it works. */
  inbox?: Inbox;
  browser?: Conversation["browser"];
  /** The checkout is a fork's, so nothing in it may run. */
  foreign?: boolean;
  /** For one run among others in the same checkout. Its caller tidies up, and tries again. */
  fanOut?: { usdLimit: number; rejection?: string };
}
