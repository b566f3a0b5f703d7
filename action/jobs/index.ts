import type { Product } from "../../contracts/artifact.ts";
import type { Job } from "../../contracts/job.ts";
import { amendingPlanner } from "../../contracts/roles/planner/amendment.ts";
import { prEditor } from "../../contracts/roles/pr_editor/contract.ts";
import { steward } from "../../contracts/roles/steward/contract.ts";
import { runProbe } from "../commands.ts";
import { runRole } from "../run-role.ts";
import type { Session } from "../session.ts";
import { assemble } from "./assemble.ts";
import { checkup } from "./checkup.ts";
import { docs } from "./docs.ts";
import { implement } from "./implement.ts";
import { plan } from "./plan.ts";
import { resolve } from "./resolve.ts";
import { review } from "./review.ts";
import { spec } from "./spec.ts";
import { recognize, runLeniently } from "./stewardship.ts";
import { survey } from "./survey.ts";
import { triage } from "./triage.ts";

export async function perform(session: Session, job: Job): Promise<Product> {
  switch (job.kind) {
    case "plan":
      return plan(session, job);
    case "spec":
      return spec(session, job);
    case "amend":
      return { result: await runRole(session, amendingPlanner, job.task) };
    case "survey":
      return survey(session, job);
    case "checkup":
      return checkup(session);
    case "recognize":
      return recognize(session, job);
    case "steward":
      return { result: await runLeniently(session, steward, job.task) };
    case "probe":
      session.notes.probe = await runProbe(session, job.command);
      return {};
    case "implement":
      return implement(session, job);
    case "review":
      return review(session, job);
    case "docs":
      return docs(session, job);
    case "resolve":
      return resolve(session, job);
    case "assemble":
      return assemble(session, job);
    case "qa":
      return (await import("./qa.ts")).qa(session, job);
    case "triage":
      return triage(session, job);
    case "retitle":
      return { result: await runRole(session, prEditor, job.task) };
  }
}
