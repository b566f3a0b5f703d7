import type { ChangedPath } from "../../../contracts/change.ts";
import type { OpenWork } from "../../../contracts/open-work.ts";
import type { ReviewerTask } from "../../../contracts/roles/reviewer/contract.ts";
import type { RelatedChange } from "../../../contracts/task.ts";

/** Changes laid one on another, on a branch's head. What this makes is kept under `hold`. */
export interface Stack {
  branch: string;
  layers: ChangedPath[][];
  /** The work's own earlier change, which goes on top in a commit of its own. */
  carry?: ChangedPath[];
  hold: string;
}

export type DiffSource = { repo: string; title: string } & (
  | { pull: number }
  | { base: string; head: string }
);

/** What must be looked up on GitHub, or in the store, before a job's task can be written. */
export interface Needs {
  from: { commit: string; base?: string } | { refs: string[] } | Stack;
  mergeBaseWith?: string;
  /** A second branch, whose head the job needs too. `base` is then where the two parted. */
  beside?: string;
  openWork?: boolean;
  /** For a job that may file an issue: `openWork` then has what agents have proposed before. */
  proposals?: boolean;
  /** The survey job of each other repository. */
  surveys?: Record<string, string>;
  diffs?: DiffSource[];
  /** The pull request on which to read other bots' reviews. */
  botsOn?: number;
}

export interface Found {
  commit: string;
  /** The commit below the work's own change. */
  base?: string;
  beside?: string;
  openWork: OpenWork[];
  trees: Record<string, { outline: string[]; paths?: string[] }>;
  related: RelatedChange[];
  bots?: ReviewerTask["bot_findings"];
}

/** Which part of a stack would not apply. */
export type Clash = "layers" | "carry";
