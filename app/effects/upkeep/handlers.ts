import { WORKFLOW_PATH } from "../../../contracts/job.ts";
import { messageOf } from "../../../contracts/text.ts";
import { required } from "../../flow/lookup.ts";
import { route } from "../../flow/routes.ts";
import type { RepoProblem } from "../../flow/stop.ts";
import { isTransient } from "../../github/errors.ts";
import { readRepo, readTextFile } from "../../github/repos.ts";
import { loadPlan } from "../../store/plans.ts";
import { workflowFile } from "../../views/workflow.ts";
import type { Context, Handler, Handlers } from "../context.ts";
import { publishAction } from "../publish-action.ts";
import { readRepository } from "../read-repository.ts";
import { checkSettings } from "./check-settings.ts";
import { proposeOnboarding, proposeUpgrade } from "./proposals.ts";

export const upkeepHandlers: Handlers<
  "propose-setup" | "read-setup" | "check-settings" | "release-requests"
> = {
  async "propose-setup"(context, { invited }) {
    const workflow = await readTextFile(context.client, WORKFLOW_PATH);
    if (workflow !== undefined) return { upgrade: await proposeUpgrade(context, workflow) };
    return {
      onboarding: invited ? await proposeOnboarding(context, { insist: false }) : undefined,
    };
  },

  // Until the workflow has merged, no other problem is a failure of the first run.
  "read-setup": async (context) =>
    (await readTextFile(context.client, WORKFLOW_PATH)) === undefined
      ? { problem: { cause: "no-workflow" } }
      : readRepository(context, {}),

  "check-settings": checkSettings,

  "release-requests": ({ inbox, plan, once }) =>
    inbox.store({
      delivery: once.key,
      route: route.repo(plan.request.repoId),
      fact: { type: "checkup-ended" },
    }),
};

/** Reads a request's own repository. Where Planloom is not set up yet, it proposes that. */
export const readHome: Handler<"read-repo"> = async (context) => {
  const { db, plan } = context;
  const read = await readRepository(context, {});
  if (plan.spent.jobs > 0 && "repo" in read) return read;
  if ("problem" in read)
    return read.problem.cause === "no-workflow" ? { problem: await onboard(context) } : read;
  const { onboarding, stop } =
    (await loadPlan(db, route.upkeep(plan.request.repoId)))?.upkeep ?? {};
  if (!onboarding || plan.planning.unchecked) return read;
  return {
    problem: {
      cause: "onboarding",
      pull: onboarding.pull,
      // The workflow is there, so the pull request has merged, even if that is not yet on record.
      firstRun: onboarding.merged && stop ? "failed" : "running",
    },
  };
};

async function onboard(context: Context): Promise<RepoProblem> {
  const {
    inbox,
    github,
    client,
    action,
    plan: {
      installation,
      request: { repo, repoId },
    },
    once,
  } = context;
  const offerFile = async (refusal: string): Promise<RepoProblem> => {
    const source = await publishAction(client, (await readRepo(client)).nodeId, action);
    return { cause: "no-workflow", refusal, workflow: workflowFile(client.login, source) };
  };
  const { permissions } = await github.installationIn(`${client.at.owner}/${client.at.repo}`);
  if (permissions["workflows"] !== "write")
    return offerFile("the App lacks the permission `workflows (write)`.");
  try {
    const pull = required(await proposeOnboarding(context, { insist: true }), "a default branch");
    await inbox.store({
      delivery: once.key,
      route: route.upkeep(repoId),
      mayStart: true,
      fact: { type: "setup-proposed", installation, repo, repoId, pull },
    });
    return { cause: "onboarding", pull };
  } catch (error) {
    if (isTransient(error)) throw error;
    return offerFile(messageOf(error));
  }
}
