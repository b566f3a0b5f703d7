import type { Finding } from "../../contracts/role.ts";
import {
  parityLens,
  withCitation,
  type Difference,
  type ParityTask,
} from "../../contracts/roles/lens/parity.ts";
import type { Concern } from "../../contracts/roles/reviewer/contract.ts";
import type { Task } from "../../contracts/task.ts";
import { count } from "../../contracts/text.ts";
import { JobStopped } from "../job-stopped.ts";
import type { Session } from "../session.ts";
import type { Ask, Report } from "./fan-out.ts";

export const PARITY = "parity";

/** The reference implementation, as one commit has it. */
export interface Reference {
  /** Compares a plan or a diff with it. */
  compare(ask: Ask, task: Task & Partial<ParityTask>): Promise<Report<{ findings: Concern[] }>>;
}

export async function openReference(
  { repository, settings: { reference: folder = "" } }: Session,
  commit: string,
): Promise<Reference> {
  const files = await repository.gitList([
    "ls-tree",
    "-r",
    "-z",
    "--name-only",
    commit,
    "--",
    folder,
  ]);
  // A comparison with nothing would find nothing, and look like a pass.
  if (files.length === 0) throw new JobStopped("reference", `There are no files in ${folder}.`);

  async function problemWith({ file, line }: Difference["reference"]): Promise<string | undefined> {
    if (!files.includes(file))
      return `names ${file}, which is no file of ${folder}. Give its path from the repository's root.`;
    const text = String(await repository.gitBytes(["cat-file", "blob", `${commit}:${file}`]));
    const lines = text.replace(/\n$/, "").split("\n").length;
    return line > lines
      ? `cites line ${line}, but ${file} has ${count(lines, "line")}.`
      : undefined;
  }

  async function checkCitations({ findings }: { findings: Difference[] }): Promise<Finding[]> {
    const problems = await Promise.all(findings.map(({ reference }) => problemWith(reference)));
    return problems.flatMap((problem, at) =>
      problem ? [{ field: `findings[${at}].reference`, problem }] : [],
    );
  }

  return {
    async compare(ask, task) {
      const own = parityLens.task.parse({ ...task, lens: PARITY, reference: folder });
      const report = await ask(parityLens, own, checkCitations);
      // What a rejected report cites may not exist, so none of it is shown.
      if (report.gap !== undefined) return { gap: report.gap, partial: undefined };
      return { result: { findings: report.result.findings.map(withCitation) } };
    },
  };
}
