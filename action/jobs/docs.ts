import type { CommandFailure, Product } from "../../contracts/artifact.ts";
import type { ChangedPath } from "../../contracts/change.ts";
import {
  flag,
  isOpen,
  MAX_DOCS_ROUNDS,
  type Checklist,
  type Page,
} from "../../contracts/documentation.ts";
import type { JobOf } from "../../contracts/job.ts";
import { isQuestion } from "../../contracts/role.ts";
import { docsReviewer } from "../../contracts/roles/docs_reviewer/contract.ts";
import {
  docsWriter,
  type DocsWriterTask,
  type Writing,
} from "../../contracts/roles/docs_writer/contract.ts";
import type { Feedback } from "../../contracts/task.ts";
import { runSetup } from "../commands.ts";
import { describeDiff } from "../diff.ts";
import { Gate } from "../gate.ts";
import { failureOf, JobStopped, unlessSilent } from "../job-stopped.ts";
import { runRole } from "../run-role.ts";
import type { Session } from "../session.ts";

/** A runner that vanishes hands in nothing, so a long checklist is committed in parts. */
const PAGES_PER_JOB = 5;

/** Works down the checklist in `notes.docs`. It has a result once no page there is open. */
export async function docs(session: Session, job: JobOf<"docs">): Promise<Product> {
  await runSetup(session);
  const diff = await describeDiff(session.repository, job.base, job.commit);
  const desk = new Desk(session, { ...job, task: { ...job.task, diff } });
  const product = await desk
    .work()
    .catch((error: unknown): Product => ({ failure: failureOf(error) }));
  const { files } = await session.workspace.pack(desk.kept, session);
  return { ...product, change: files };
}

class Desk {
  /** The change as the last writer that finished left it. Half a page is never handed in. */
  kept: ChangedPath[] = [];
  readonly #session: Session;
  readonly #job: JobOf<"docs">;
  readonly #replies = new Map<number, Writing["replies"][number]>();
  #wording: Pick<Writing, "pr_title" | "pr_body"> = {};

  constructor(session: Session, job: JobOf<"docs">) {
    this.#session = session;
    this.#job = job;
  }

  async work(): Promise<Product> {
    const { summary, pages } = (this.#session.notes.docs =
      this.#job.checklist ?? (await this.#list()));
    for (const page of pages.filter(isOpen).slice(0, PAGES_PER_JOB)) {
      while (isOpen(page))
        Object.assign(page, await (page.state === "todo" ? this.#write(page) : this.#check(page)));
    }
    const failure = await this.#passGate();
    if (pages.some(isOpen)) return { gate_failure: failure };
    const result = { summary, replies: [...this.#replies.values()], ...this.#wording };
    return { result, gate_failure: failure };
  }

  async #list(): Promise<Checklist> {
    const { summary, pages, pr_title, pr_body } = await this.#session.workspace.withoutTrace(() =>
      this.#runWriter({ step: "list" }),
    );
    this.#wording = { pr_title, pr_body };
    return {
      summary,
      pages: pages.map((page) => ({ ...page, state: "todo", rounds: 0, concerns: [] })),
    };
  }

  async #write(page: Page): Promise<Page> {
    const changed = await this.#edit({ step: "write", page }, concernsAbout(page));
    if (changed === undefined) return flag(page, "The writer gave no valid result for it.");
    if (!changed && page.rounds > 0) return { ...page, state: "flagged" };
    return { ...page, state: "written", rounds: page.rounds + 1 };
  }

  async #check(page: Page): Promise<Page> {
    const task = { ...this.#job.task, page, concerns: concernsAbout(page) };
    const review = await this.#session.workspace.withoutTrace(() =>
      runRole(this.#session, docsReviewer, task).catch(unlessSilent),
    );
    if (!review || isQuestion(review))
      return flag(page, "Its reviewer gave no result, so nobody has checked it against the code.");
    const again = page.rounds < MAX_DOCS_ROUNDS ? "todo" : "flagged";
    const { decision, concerns } = review;
    return { ...page, state: decision === "approve" ? "done" : again, concerns };
  }

  async #passGate(): Promise<CommandFailure | undefined> {
    if (this.kept.length === 0 && this.#job.gated) return undefined;
    // Beside a change to code, only what the pages have broken is the writer's to mend.
    const { task, base, commit } = this.#job;
    const gate = new Gate(this.#session, task.docs_only ? base : commit);
    for (;;) {
      const failure = await gate.run();
      const sentBack = failure && !failure.on_base && gate.sendBack(failure);
      if (!sentBack || !(await this.#edit({ step: "mend" }, [sentBack]))) return failure;
    }
  }

  /** Returns whether the writer changed anything. If it gives no result, its edits are undone. */
  async #edit(step: Partial<DocsWriterTask>, concerns: Feedback[]): Promise<boolean | undefined> {
    const { repository, workspace } = this.#session;
    const before = await repository.snapshot();
    const writing = await this.#runWriter(step, concerns).catch(unlessSilent);
    const after = await repository.snapshot();
    if (!writing) {
      await repository.git(["read-tree", "--reset", "-u", before]);
      return undefined;
    }
    this.kept = await workspace.change();
    return after !== before;
  }

  async #runWriter(step: Partial<DocsWriterTask>, concerns: Feedback[] = []): Promise<Writing> {
    const { task } = this.#job;
    const writing = await runRole(this.#session, docsWriter, {
      ...task,
      ...step,
      checklist: this.#session.notes.docs?.pages ?? [],
      concerns: [...task.concerns, ...concerns],
    });
    if (isQuestion(writing)) throw new JobStopped("no-result", "The docs_writer asked a question.");
    for (const reply of writing.replies)
      if (reply.concern <= task.concerns.length) this.#replies.set(reply.concern, reply);
    return writing;
  }
}

function concernsAbout({ path, concerns }: Page): Feedback[] {
  return concerns.map((comment) => ({ source: "reviewer", comment, file: path }));
}
