import { describeErrors } from "../../contracts/settings-layers.ts";
import { planBranch, repoOf } from "../flow/lookup.ts";
import { isSpecFirst } from "../flow/planning/modes.ts";
import { currentName, nameIn } from "../flow/reach/sites.ts";
import { route } from "../flow/routes.ts";
import { ignoring } from "../github/errors.ts";
import { missingPermissions } from "../github/permissions.ts";
import { isWriter, readRepo } from "../github/repos.ts";
import { readRules } from "../github/rules.ts";
import { workflowState } from "../github/runs.ts";
import { loadPlan, usdPerPoint } from "../store/plans.ts";
import { stopReason } from "../views/stops.ts";
import type { Handler } from "./context.ts";
import { readSettings } from "./read-settings.ts";
import { readLayout } from "./spec-tests.ts";

/** Finds, before any money is spent, whatever would keep a plan from running in a repository. */
export const readRepository: Handler<"read-setup"> = async ({ db, github, client, slug, plan }) => {
  const { permissions } = await github.installationIn(currentName(plan, slug));
  const missing = missingPermissions(permissions);
  if (missing.length > 0) return { problem: { cause: "permissions", missing } };

  const [repo, parsed, workflow] = await Promise.all([
    readRepo(client),
    readSettings(github, plan.installation, client),
    workflowState(client),
  ]);
  if (!parsed.ok) return { problem: { cause: "settings", errors: describeErrors(parsed.errors) } };
  if (workflow === "disabled") return { problem: { cause: "workflow-disabled" } };
  if (workflow === "missing") return { problem: { cause: "no-workflow" } };
  const name = nameIn(plan, repo.id) ?? repo.slug;
  const [onDefault, onPlan] = await Promise.all([
    readRules(client, repo.defaultBranch),
    readRules(client, planBranch(plan, name)),
  ]);
  return {
    repo: {
      ...repo,
      slug: name,
      writesWorkflows: permissions["workflows"] === "write",
      rules: { default: onDefault, plan: onPlan },
      settings: parsed.settings,
      testLayout: isSpecFirst(plan)
        ? await readLayout(client, repo.defaultBranch, parsed.settings)
        : undefined,
      usdPerPoint: await usdPerPoint(db, repo.id),
    },
  };
};

/** Code and text pass between a plan's repositories, so each must consent, and be no more private. */
export const readNeighbour: Handler<"read-neighbour"> = async (context) => {
  const { db, github, client, plan, slug } = context;
  const home = repoOf(plan, plan.request);
  const homeName = currentName(plan, home.slug);
  const [owner = "", name = ""] = homeName.toLowerCase().split("/");
  if (client.at.owner.toLowerCase() !== owner) return { unavailable: "it has another owner" };
  // The same words whether it is missing or private, since the request's readers will see them.
  const installation = await github.installationIn(currentName(plan, slug)).catch(ignoring(404));
  if (installation?.id !== plan.installation || !(await isWriter(client, plan.startedBy))) {
    return {
      unavailable: `${plan.startedBy} has no write access to it, or the App is not installed on it`,
    };
  }

  const read = await readRepository(context, {});
  if ("problem" in read) return { unavailable: stopReason(read.problem).replace(/\.$/, "") };
  const { upkeep } = (await loadPlan(db, route.upkeep(read.repo.id))) ?? {};
  if (upkeep?.onboarding && !plan.repos[slug] && !plan.planning.unchecked)
    return { unavailable: "its first run, with no model, has not passed" };
  if (read.repo.visibility !== home.visibility) return { unavailable: "it has another visibility" };
  if (read.repo.slug in plan.repos && read.repo.slug !== slug)
    return { unavailable: "the plan has it under another name" };
  const consents = read.repo.settings.repos.some((listed) =>
    [name, `${owner}/${name}`].includes(listed.toLowerCase()),
  );
  return consents ? read : { unavailable: `its settings do not list ${homeName} under repos` };
};
