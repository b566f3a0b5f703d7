import type { JobFailure } from "../../contracts/artifact.ts";
import type { Panel } from "../../contracts/panel.ts";
import type { Duplicate } from "../../contracts/roles/dedupe/contract.ts";
import type { PlanDefect } from "../../contracts/roles/implementer/contract.ts";
import type { SpecDefect } from "../../contracts/roles/implementer/spec.ts";
import type { Diagnosis } from "../../contracts/task.ts";
import type { Resource } from "./jobs/budget.ts";

/** A job's own account of its failure, or the App's when the job left none. */
export interface Failure {
  cause:
    | JobFailure["cause"]
    | "run-failed"
    | "run-cancelled"
    | "bad-artifact"
    | "interrupted"
    | "switched-off";
  detail: string;
  retry_at?: number;
  /** Nothing came back from the run, and nothing says that the next would fare the same. */
  lost?: boolean;
}

/** Why a repository cannot run a plan. */
export type RepoProblem =
  | { cause: "settings"; errors: string }
  | { cause: "permissions"; missing: string[] }
  | { cause: "no-workflow"; workflow?: string; refusal?: string }
  | { cause: "onboarding"; pull: number; firstRun?: "running" | "failed" }
  | { cause: "workflow-disabled" };

/** Why an item waits for a person. */
export type Stop =
  | RepoProblem
  | ({ cause: Exclude<Failure["cause"], "interrupted" | "switched-off">; detail: string } & {
      runUrl?: string;
      kept?: boolean;
      proposal?: string;
    })
  | { cause: "empty-request" }
  | { cause: "restored" }
  | { cause: "github"; detail: string }
  | { cause: "plan-budget"; resource: Resource; cap: number }
  | { cause: "refer-backs"; used: number; concerns: string[]; diagnosis?: Diagnosis }
  | { cause: "no-change" | "detours"; summary: string; diagnosis?: Diagnosis }
  | { cause: "approval"; reasons: string[]; proposal: string }
  /** It is `unchecked` if the solver or the reviewer gave no answer. */
  | { cause: "spec-approval"; version: number; view: string; unchecked: boolean }
  | { cause: "spec-conflict"; version: number; view: string }
  | ({ cause: "spec-defect" } & SpecDefect)
  | { cause: "duplicate-request"; duplicates: Duplicate[] }
  | { cause: "plan-defect"; report: PlanDefect; neighbours: string[] }
  | { cause: "probe" | "gate"; detail: string }
  | { cause: "unprobed" }
  | { cause: "qa"; concerns: string[] }
  | ({ cause: "review-gap"; runUrl: string } & Pick<Panel, "reports" | "unread">)
  | { cause: "escalated"; rationale: string }
  | { cause: "question"; number: number; text: string; options: string[] }
  | { cause: "conflict"; branch: string }
  | { cause: "assembly"; detail: string; tried: string[] }
  | { cause: "default-branch" | "capability-gap"; issue: string; number: number; reason: string }
  | { cause: "orphaned"; dependency: string; because?: string }
  | { cause: "branch-deleted" | "retargeted"; branch: string }
  | { cause: "merge-refused"; detail: string }
  /** The plan has been at work for longer than its settings allow. */
  | { cause: "overdue"; days: number; waitsFor: string[] }
  | { cause: "pull-closed" }
  | { cause: "nothing-to-merge"; reasons: string[] }
  | { cause: "title"; refused: string[] };
