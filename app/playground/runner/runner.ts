import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { UnsecuredJWT } from "jose";
import { timestamp, type Hub, type HubEvent } from "../hub.ts";
import { runJson, workflowJson } from "../json/checks.ts";
import type { Account, Run } from "../model.ts";
import { found } from "../refusal.ts";
import { payloadOf } from "../webhooks.ts";
import { addCheckRun, completeCheckRun } from "../world/checks.ts";
import type { Scene } from "../world/issues.ts";
import { baseOf, pullNumbered } from "../world/pulls.ts";
import { signedCommit } from "../world/repos.ts";
import { holds, interpolate } from "./expressions.ts";
import { runJob, scopeOf, type Machine, type Occasion } from "./job.ts";
import { isSimple, isTriggered, readWorkflows, type Workflow } from "./workflows.ts";

type Cause = Pick<Occasion, "event" | "ref" | "commit"> & {
  name: string;
  branch: string;
  head: string;
};

const SKIP_CI = /\[(skip ci|ci skip|no ci|skip actions|actions skip)\]|^skip-checks: ?true/im;

function branchIn(ref: unknown): string {
  return String(ref).replace("refs/heads/", "");
}

/** Starts the workflows that events call for, and runs their jobs as child processes. */
export class Runner {
  readonly #machine: Machine;
  readonly #occasions = new WeakMap<Run, Occasion>();
  readonly #active = new Map<Run, { token: string; done: Promise<void> }>();
  #stopped = false;

  constructor(hub: Hub, machine: Machine) {
    this.#machine = machine;
    hub.listen((event) => this.#react(hub, event));
  }

  get busy(): boolean {
    return this.#active.size > 0;
  }

  runWithToken(token: string): Run | undefined {
    return [...this.#active].find(([, active]) => active.token === token)?.[0];
  }

  dispatch(
    { hub, repo, by }: Scene,
    workflow: Workflow,
    branch: string,
    inputs: Record<string, string>,
  ): Promise<Run> {
    const [ref, head] = [`refs/heads/${branch}`, found(repo.git.branch(branch))];
    const name = "workflow_dispatch";
    const event = payloadOf(hub, {
      name,
      repo,
      sender: by,
      payload: { inputs, ref, workflow: workflow.path },
    });
    return this.#create({ hub, repo, by }, workflow, {
      name,
      event,
      ref,
      branch,
      head,
      commit: head,
    });
  }

  rerun(run: Run, by: Account): void {
    Object.assign(run, {
      attempt: run.attempt + 1,
      triggeringActor: by,
      conclusion: null,
      artifacts: [],
      cancel: new AbortController(),
    });
    this.#start(found(this.#occasions.get(run)));
  }

  async stop(): Promise<void> {
    this.#stopped = true;
    for (const run of this.#active.keys()) run.cancel.abort();
    await Promise.all([...this.#active.values()].map(({ done }) => done));
  }

  async #react(hub: Hub, hubEvent: HubEvent): Promise<void> {
    const { name, repo, sender, payload } = hubEvent;
    if (
      sender === hub.actionsApp.bot ||
      !["push", "pull_request", "merge_group"].includes(name) ||
      payload["deleted"]
    )
      return;
    const scene = { hub, repo, by: sender };
    const issue =
      name === "pull_request" ? pullNumbered(repo, Number(payload["number"])) : undefined;
    const group = payload["merge_group"] as Record<string, string> | undefined;
    const branch = issue?.pull.head.ref ?? branchIn(group?.["head_ref"] ?? payload["ref"]);
    const head = issue?.pull.head.sha ?? String(group?.["head_sha"] ?? payload["after"]);
    const target = issue?.pull.base.ref ?? (group ? branchIn(group["base_ref"]) : branch);
    const action = issue && String(payload["action"]);
    const workflows = (await readWorkflows(repo, head)).filter((workflow) =>
      isTriggered(workflow, name, target, action),
    );
    if (workflows.length === 0 || SKIP_CI.test((await repo.git.log("-1", head))[0]?.message ?? ""))
      return;

    let [ref, commit] = [`refs/heads/${branch}`, head];
    if (issue) {
      // CI runs on the merge of a pull request, so it never starts on one that conflicts.
      const parents = [baseOf(repo, issue), head];
      const tree = await repo.git.mergeTree(baseOf(repo, issue), head);
      if (!tree) return;
      ref = `refs/pull/${issue.number}/merge`;
      commit = (
        await signedCommit(repo, sender, {
          tree,
          parents,
          message: `Merge ${parents.toReversed().join(" into ")}`,
        })
      ).sha;
    }
    for (const workflow of workflows)
      await this.#create(scene, workflow, {
        name,
        event: payloadOf(hub, hubEvent),
        ref,
        branch,
        head,
        commit,
      });
  }

  async #create(
    scene: Scene,
    workflow: Workflow,
    { name, branch, head, ...cause }: Cause,
  ): Promise<Run> {
    const { hub, repo, by } = scene;
    const commit = found((await repo.git.log("-1", head))[0]);
    const run: Run = {
      id: hub.nextId(),
      suiteId: hub.nextId(),
      attempt: 1,
      name: workflow.name,
      title: workflow.name,
      path: workflow.path,
      event: name,
      actor: by,
      triggeringActor: by,
      branch,
      head: commit,
      status: "queued",
      conclusion: null,
      passedIn: new Map(),
      artifacts: [],
      cancel: new AbortController(),
      createdAt: timestamp(),
    };
    const occasion = { ...scene, ...cause, run, workflow };
    run.title = interpolate(workflow["run-name"] ?? run.title, scopeOf(occasion));
    repo.runs.push(run);
    this.#occasions.set(run, occasion);
    this.#start(occasion);
    return run;
  }

  #start(occasion: Occasion): void {
    const { run } = occasion;
    run.status = "queued";
    if (this.#stopped) return;
    const token = new UnsecuredJWT({
      scp: `Actions.Results:${randomUUID()}:${randomUUID()}`,
    }).encode();
    this.#active.set(run, {
      token,
      done: this.#execute(occasion, token).finally(() => this.#active.delete(run)),
    });
  }

  async #execute(occasion: Occasion, token: string): Promise<void> {
    const { hub, repo, run, workflow } = occasion;
    // Whoever started the run finds it queued, even if all its jobs are skipped.
    await sleep(0);

    const conclusions = new Map<string, Promise<string>>();
    const conclude = (id: string): Promise<string> => {
      const conclusion = conclusions.get(id) ?? this.#runJob(occasion, id, token, conclude);
      conclusions.set(id, conclusion);
      return conclusion;
    };
    const all = await Promise.all(Object.keys(workflow.jobs).map(conclude)).catch(() => [
      "startup_failure",
    ]);
    run.status = "completed";
    run.conclusion =
      ["startup_failure", "cancelled", "failure", "success"].find((one) => all.includes(one)) ??
      "skipped";
    const payload = {
      action: "completed",
      workflow_run: runJson(hub, repo, run),
      workflow: workflowJson(hub, repo, run),
    };
    await hub.emit("workflow_run", repo, run.triggeringActor, payload);
  }

  async #runJob(
    occasion: Occasion,
    id: string,
    token: string,
    conclude: (id: string) => Promise<string>,
  ): Promise<string> {
    const { hub, run, workflow } = occasion;
    const job = found(workflow.jobs[id]);
    const failed = (await Promise.all(job.needs.map(conclude))).some(
      (conclusion) => conclusion !== "success",
    );
    const passedEarlier = (one: string): boolean =>
      (run.passedIn.get(one) ?? run.attempt) < run.attempt;
    if ([id, ...job.needs].every(passedEarlier)) return "success";
    const runs = isSimple(job) && holds(job.if, { ...scopeOf(occasion), failed });
    if (runs && run.status === "queued") {
      await sleep(this.#machine.startUpMs, undefined, { signal: run.cancel.signal }).catch(
        () => {},
      );
      run.status = "in_progress";
    }
    const scene = { ...occasion, by: hub.actionsApp.bot };
    const check = await addCheckRun(scene, {
      app: hub.actionsApp,
      name: job.name ?? id,
      head: run.head.sha,
      suiteId: run.suiteId,
      status: runs ? "in_progress" : "queued",
    });

    const result =
      runs && !run.cancel.signal.aborted
        ? await (this.#machine.runJob ?? runJob)(occasion, job, this.#machine, token)
        : undefined;
    Object.assign(check, { log: result?.log, failedStep: result?.failedStep });
    const conclusion = run.cancel.signal.aborted
      ? "cancelled"
      : !result
        ? "skipped"
        : result.failed
          ? "failure"
          : "success";
    if (conclusion === "success") run.passedIn.set(id, run.attempt);
    else run.passedIn.delete(id);
    await completeCheckRun(scene, check, conclusion);
    return conclusion;
  }
}
