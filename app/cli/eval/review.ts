import { stringify } from "yaml";
import type { Panel } from "../../../contracts/panel.ts";
import type { Verdict } from "../../../contracts/roles/reviewer/contract.ts";
import { amounts, type Amounts } from "../../flow/jobs/budget.ts";
import { itemsOf } from "../../flow/lookup.ts";
import type { Plan } from "../../flow/plan.ts";
import { seedFiles } from "../../playground/world/repos.ts";
import { stopReason } from "../../views/stops.ts";
import { packageRoot } from "../installed.ts";
import { hostProject, personOn, untilSettled, type HostedProject } from "../local-project.ts";
import type { Change } from "./cases.ts";
import type { ReviewSettings } from "./settings.ts";

const BRANCH = "proposal";

export interface Reviewed {
  verdict?: Verdict;
  panel?: Panel;
  /** Roles outside the panel that gave no result. */
  silent?: string[];
  /** Why there is no verdict. */
  failure?: string;
  /** Every later review would fail in the same way. */
  hopeless?: boolean;
  spent: Amounts;
}

/** Opens a change as a pull request on a playground of its own, and comments `/review`. */
export async function reviewChange(
  change: Change,
  settings: ReviewSettings,
  { sandbox, signal }: { sandbox: boolean; signal: AbortSignal },
): Promise<Reviewed> {
  let plan: Plan | undefined;
  const asFinal = { ...settings, second_opinion_on_review: true };
  const project = await hostProject(
    { name: change.project, defaultBranch: "main", settings: stringify(asFinal) },
    // The answers are in the package, which may be installed where a sandbox can read.
    { sandbox, hidden: packageRoot() },
    (latest) => {
      if (latest.guest) plan = latest;
    },
  );
  try {
    await askForReview(project, change);
    await untilSettled(project, () => plan, signal);
    if (!plan) throw new Error("The App did not take up the pull request.");
    const review = plan.planPulls[0]?.review;
    const spent = spentBy(plan);
    return review
      ? { verdict: review.verdict, panel: review.panel, silent: plan.gaps, spent }
      : { ...failureOf(plan, signal), spent };
  } finally {
    await project.stack.stop();
  }
}

async function askForReview(project: HostedProject, change: Change): Promise<void> {
  const { title, body, before, after } = change;
  const { git, issues, pulls } = personOn(project).rest;
  const at = { owner: project.repo.owner.login, repo: project.repo.name };
  const author = project.stack.playground.hub.account("you");
  const base = await seedFiles(project.repo, author, before, "Import the project");
  const tree = await git.createTree({
    ...at,
    base_tree: base,
    tree: Object.entries(after).map(([path, content]) => ({ path, mode: "100644", content })),
  });
  const commit = await git.createCommit({
    ...at,
    message: title,
    tree: tree.data.sha,
    parents: [base],
  });
  await git.createRef({ ...at, ref: `refs/heads/${BRANCH}`, sha: commit.data.sha });
  const pull = await pulls.create({ ...at, title, body, head: BRANCH, base: "main" });
  await issues.createComment({ ...at, issue_number: pull.data.number, body: "/review" });
}

/** A job that was cut off may have spent all that it could. */
function spentBy(plan: Plan): Amounts {
  const reserved = plan.planPulls[0]?.job?.reserved;
  return amounts((resource) => plan.spent[resource] + (reserved?.[resource] ?? 0));
}

function failureOf(plan: Plan, signal: AbortSignal): Pick<Reviewed, "failure" | "hopeless"> {
  const stop = itemsOf(plan).find((item) => item.stop)?.stop;
  if (stop)
    return {
      failure: [stopReason(stop), "detail" in stop ? stop.detail : ""].join(" ").trim(),
      hopeless: ["model-key", "sandbox", "settings"].includes(stop.cause),
    };
  if (signal.aborted) return { failure: "The run was interrupted." };
  if (plan.delay?.cause === "provider")
    return { failure: "The model's provider refuses requests for now.", hopeless: true };
  return { failure: "The review ended with no verdict." };
}
