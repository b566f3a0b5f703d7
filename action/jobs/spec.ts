import type { Product } from "../../contracts/artifact.ts";
import type { JobOf } from "../../contracts/job.ts";
import { isQuestion } from "../../contracts/role.ts";
import { specDrafter } from "../../contracts/roles/spec_drafter/contract.ts";
import { reviewTaskFor } from "../../contracts/roles/spec_drafter/review-task.ts";
import { specReviewer } from "../../contracts/roles/spec_reviewer/contract.ts";
import { unlessSilentOrSpent } from "../job-stopped.ts";
import { consult, runRole } from "../run-role.ts";
import type { Session } from "../session.ts";
import { findDuplicates } from "./plan.ts";

export async function spec(session: Session, { task, dedupe }: JobOf<"spec">): Promise<Product> {
  const duplicates = dedupe ? await findDuplicates(session, task) : [];
  if (duplicates.length > 0) {
    session.notes.duplicates = duplicates;
    return {};
  }

  // The reviewer reads the code as it is, whatever the drafter has tried on it.
  const result = await session.workspace.withoutTrace(() => runRole(session, specDrafter, task));
  const reviewTask = isQuestion(result) ? undefined : reviewTaskFor(task, result);
  const review =
    reviewTask && (await consult(session, specReviewer, reviewTask, unlessSilentOrSpent));
  if (!isQuestion(review)) session.notes.spec_review = review;
  return { result };
}
