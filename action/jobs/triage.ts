import type { Product } from "../../contracts/artifact.ts";
import type { JobOf } from "../../contracts/job.ts";
import { isQuestion } from "../../contracts/role.ts";
import { hasAnswer, issueIn, triager } from "../../contracts/roles/triager/contract.ts";
import { issueFor, wedgeInvestigator } from "../../contracts/roles/wedge_investigator/contract.ts";
import { unlessSilent, unlessSilentOrSpent } from "../job-stopped.ts";
import { runRole } from "../run-role.ts";
import type { Session } from "../session.ts";
import { dedupeIssues, runLeniently } from "./stewardship.ts";

export async function triage(session: Session, { task, roles }: JobOf<"triage">): Promise<Product> {
  const result = roles.includes("triager")
    ? await session.workspace
        .withoutTrace(() => runLeniently(session, triager, task))
        .catch(unlessSilent)
    : undefined;
  const rows = result?.actions ?? [];
  const issues = rows.flatMap((row) => issueIn(row) ?? []);

  if (roles.includes("wedge_investigator") && !hasAnswer(rows)) {
    const thoughts = rows.map(
      ({ action, confidence, rationale }) =>
        `The triager thought of ${action}, with ${confidence} confidence: ${rationale}`,
    );
    const dossier = { ...task, tried: [...task.tried, ...thoughts] };
    const found = await runRole(session, wedgeInvestigator, dossier).catch(unlessSilentOrSpent);
    if (found && !isQuestion(found)) {
      session.notes.investigation = found;
      if (found.structural) issues.push(issueFor(found));
    }
  }
  await dedupeIssues(session, task, issues);
  return { result };
}
