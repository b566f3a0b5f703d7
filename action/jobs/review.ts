import type { Product } from "../../contracts/artifact.ts";
import type { JobOf } from "../../contracts/job.ts";
import { AGENT_FILES } from "../../contracts/protected-paths.ts";
import { trySetup } from "../commands.ts";
import { Gate } from "../gate.ts";
import { reviewChange } from "../review/index.ts";
import type { Session } from "../session.ts";

export async function review(session: Session, job: JobOf<"review">): Promise<Product> {
  if (job.foreign) {
    // Attributes go too, since they can hide a file from the diff.
    await session.workspace.remove([...AGENT_FILES, ".gitattributes"]);
    return judge({ ...session, foreign: true }, job, []);
  }
  const { final } = job.task;
  const failure =
    (await trySetup(session)) ?? (final ? await new Gate(session, job.base).run() : undefined);
  if (failure) return { gate_failure: failure };
  return judge(session, job, final ? session.settings.gate : []);
}

async function judge(session: Session, job: JobOf<"review">, passed: string[]): Promise<Product> {
  const checks = [...job.task.checks, ...passed.map((name) => ({ name, state: "passed" }))];
  return { result: await reviewChange(session, { ...job, task: { ...job.task, checks } }) };
}
