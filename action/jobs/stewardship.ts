import type { Product } from "../../contracts/artifact.ts";
import type { JobOf } from "../../contracts/job.ts";
import type { OpenWork } from "../../contracts/open-work.ts";
import type { Role } from "../../contracts/role.ts";
import { recognizer } from "../../contracts/roles/recognizer/contract.ts";
import { salvage } from "../../contracts/rows.ts";
import type { IssueToFile } from "../../contracts/stewardship.ts";
import type { Task } from "../../contracts/task.ts";
import { JobStopped } from "../job-stopped.ts";
import { runRole } from "../run-role.ts";
import type { Session } from "../session.ts";
import { findDuplicates } from "./plan.ts";

export async function recognize(session: Session, { task }: JobOf<"recognize">): Promise<Product> {
  const result = await runLeniently(session, recognizer, task);
  const issues = result.actions.flatMap(({ kind, args: { title = "", text = "" } }) =>
    kind === "file_issue" ? [{ title, body: text }] : [],
  );
  await dedupeIssues(session, task, issues);
  return { result };
}

/** For a `lenient` role that cannot ask. Rows that it never gets right are dropped, and noted. */
export async function runLeniently<RoleTask extends Task, Result>(
  session: Session,
  role: Role<RoleTask, Result>,
  task: RoleTask,
): Promise<Result> {
  try {
    return (await runRole(session, role, task)) as Result;
  } catch (error) {
    const saved = error instanceof JobStopped ? salvage(role, error.payload, task) : undefined;
    if (!saved) throw error;
    session.notes.dropped_rows = [...(session.notes.dropped_rows ?? []), ...saved.dropped];
    return saved.result;
  }
}

/** Notes, as `twins`, each issue that open work or an earlier proposal already covers. */
export async function dedupeIssues(
  session: Session,
  task: Task & { open_work: OpenWork[] },
  issues: readonly IssueToFile[],
): Promise<void> {
  for (const issue of issues) {
    const [twin] = await findDuplicates(session, { ...task, ...issue, acceptance_criteria: [] });
    if (twin) (session.notes.twins ??= []).push({ title: issue.title, issue: twin.issue });
  }
}
