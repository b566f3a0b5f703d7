import { clip, count, messageOf } from "../../contracts/text.ts";
import { isWork, itemsOf, planBranch } from "../flow/lookup.ts";
import type { Plan } from "../flow/plan.ts";
import { START_LABELS, type Mode } from "../flow/planning/modes.ts";
import { isClean } from "../flow/spec/findings.ts";
import { versionOf } from "../flow/spec/state.ts";
import { diagnosisOf } from "../flow/stewardship/triage-state.ts";
import { dollars } from "../views/links.ts";
import { blocks } from "../views/markdown.ts";
import { awaitedFromPeople, planState, workState } from "../views/states.ts";
import { stopSummary } from "../views/stops.ts";
import { diagnosisView } from "../views/triage.ts";
import { meterApi } from "./api-meter.ts";
import { exportBranch } from "./export-branch.ts";
import {
  openLocalProject,
  personOn,
  untilSettled,
  type LocalOptions,
  type LocalProject,
} from "./local-project.ts";
import { printable, progressPrinter } from "./progress.ts";
import { interruption } from "./signals.ts";
import { printJson, readNamedFile, UsageError } from "./usage.ts";

const TITLE_LIMIT = 256;

interface Report {
  outcome: "ready" | "needs-you";
  reason: string | null;
  branch: string | null;
  children: { title: string; state: string; refer_backs: number }[];
  jobs: number;
  api: { requests: number; writes: number };
  seconds: number;
  usd: number;
}

export async function tryPlan(
  typed: string | undefined,
  options: LocalOptions & { requestFile?: string; spec?: boolean; docs?: boolean },
): Promise<boolean> {
  const request = await readRequest(typed, options.requestFile);
  const started = performance.now();
  const printProgress = progressPrinter();
  const latest: { plan?: Plan } = {};
  const signal = interruption();
  const project = await openLocalProject(options, (plan) => printProgress((latest.plan = plan)));
  try {
    const calls = meterApi(project.stack);
    await openIssue(project, request, options.spec ? "spec" : options.docs ? "docs" : "build");
    const approved = new Set<number>();
    do await untilSettled(project, () => latest.plan, signal);
    while (
      !signal.aborted &&
      ((await approveCleanSpec(project, latest.plan, approved)) ||
        (await mergeReadyChild(project, latest.plan)))
    );

    const { plan } = latest;
    if (!plan) throw new Error("The App did not take up the request.");
    const ready = plan.merged === true || planState(plan) === "ready";
    const branch = planBranch(plan, plan.request.repo);
    const isOnDefault = plan.planPulls.every(({ end }) => end);
    const report: Report = {
      outcome: ready ? "ready" : "needs-you",
      reason: ready ? null : signal.aborted ? "The run was interrupted." : reasonOf(plan),
      branch: await exportBranch(
        project,
        isOnDefault ? project.repo.defaultBranch : branch,
        branch,
      ),
      children: plan.children.map((child) => ({
        title: child.title,
        state: workState(child),
        refer_backs: child.cycle + (child.inline ? (plan.planPulls[0]?.cycle ?? 0) : 0),
      })),
      jobs: plan.spent.jobs,
      api: { requests: calls.length, writes: calls.filter(({ writes }) => writes).length },
      seconds: Math.round((performance.now() - started) / 10) / 100,
      usd: plan.spent.usd,
    };
    if (options.json) printJson(report);
    else console.log(printable(describe(project, plan, report)));
    return ready;
  } finally {
    await project.stack.stop();
  }
}

async function readRequest(
  typed: string | undefined,
  file: string | undefined,
): Promise<{ title: string; body: string }> {
  if ((typed === undefined) === (file === undefined))
    throw new UsageError("give either a request or --request-file.");
  const text = (file === undefined ? (typed ?? "") : await readNamedFile(file)).trim();
  if (!text) throw new UsageError("the request is empty. Say what you want done.");
  const [first = "", ...rest] = text.split(/\r\n?|\n/);
  const title = first.replace(/^#+\s+/, "").trim();
  const body = rest
    .join("\n")
    .replace(/^=+\s*$/m, "")
    .trim();
  return {
    title: clip(title, TITLE_LIMIT),
    body: body && title.length <= TITLE_LIMIT ? body : text,
  };
}

/** Like a plan, a spec goes ahead unless its checks leave a reason to ask a person. */
async function approveCleanSpec(
  project: LocalProject,
  plan: Plan | undefined,
  approved: Set<number>,
): Promise<boolean> {
  const stop = plan?.planning.stop;
  if (!plan || stop?.cause !== "spec-approval") return false;
  const draft = versionOf(plan, stop.version);
  // An approval that has not moved the plan on would not do so a second time.
  if (!draft || !isClean(draft) || approved.has(draft.version)) return false;
  approved.add(draft.version);
  await personOn(project).rest.issues.createComment({
    owner: project.repo.owner.login,
    repo: project.repo.name,
    issue_number: plan.request.number,
    body: "/approve",
  });
  return true;
}

/** Under `per-child` a plan goes on only as its children are merged, which here touches only the copy. */
async function mergeReadyChild(project: LocalProject, plan: Plan | undefined): Promise<boolean> {
  const { owner, name } = project.repo;
  const pull = plan?.children.find((child) => workState(child) === "ready")?.pull;
  if (pull)
    await personOn(project).rest.pulls.merge({
      owner: owner.login,
      repo: name,
      pull_number: pull.number,
      merge_method: "squash",
    });
  return pull !== undefined;
}

async function openIssue(
  project: LocalProject,
  request: { title: string; body: string },
  mode: Mode,
): Promise<void> {
  const { repo } = project;
  await personOn(project)
    .rest.issues.create({
      owner: repo.owner.login,
      repo: repo.name,
      ...request,
      labels: START_LABELS.filter((label) => label.mode === mode).map(({ name }) => name),
    })
    .catch((error: unknown) => {
      throw new UsageError(`GitHub would refuse this request. ${messageOf(error)}`);
    });
}

function reasonOf(plan: Plan): string {
  const reasons = itemsOf(plan).flatMap((item) => {
    const diagnosis = diagnosisOf(plan, item);
    if (item.stop)
      return [blocks(stopSummary(plan, item, item.stop), diagnosis && diagnosisView(diagnosis))];
    return !isWork(item)
      ? []
      : awaitedFromPeople(item).map((what) => `Planloom waits for ${what}.`);
  });
  return printable(reasons.join("\n\n"));
}

function describe({ repo }: LocalProject, plan: Plan, report: Report): string {
  const pull = repo.issues.find(({ number }) => number === plan.planPulls[0]?.pull?.number);
  const body = pull?.body.replace(/<!--[\s\S]*?-->\n*/g, "").trim();
  const cost = `${count(report.jobs, "job")}, ${report.seconds.toFixed(1)} s, ${dollars(report.usd)}`;
  return [
    pull && `\nPull request: ${pull.title}\n\n${body}`,
    plan.spec?.binding &&
      `Nobody has read the spec: \`try\` approved it for you, since its checks found no fault.`,
    report.reason,
    report.outcome === "ready" ? `Ready (${cost}).` : `Not ready (${cost}).`,
    report.branch &&
      `The work is on the branch ${report.branch}. To see it: git diff HEAD ${report.branch}`,
  ]
    .filter(Boolean)
    .join("\n\n");
}
