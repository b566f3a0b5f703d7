import { parse } from "yaml";
import { WORKFLOW_PATH } from "../../contracts/job.ts";
import { isRecord, valueAt } from "../../contracts/shape.ts";
import type { ShippedAction } from "../effects/context.ts";
import { ACTION_REF, holdsBuild } from "../effects/publish-action.ts";
import type { RepoClient } from "../github/client.ts";
import { ignoring } from "../github/errors.ts";
import { contains, readRef } from "../github/refs.ts";
import { readTextFile } from "../github/repos.ts";
import { workflowState } from "../github/runs.ts";
import { pinIn } from "../views/pin.ts";
import { UPGRADE_TITLE } from "../views/upkeep.ts";
import { STOP_VARIABLE, workflowFile } from "../views/workflow.ts";
import { fault, orWell, warning, type Verdict } from "./finding.ts";

const UPGRADE = `Merge the pull request “${UPGRADE_TITLE}”, which the running App opens.`;

type Pin = NonNullable<ReturnType<typeof pinIn>>;

export async function checkWorkflow(client: RepoClient, action: ShippedAction): Promise<Verdict[]> {
  const [text, state] = await Promise.all([
    readTextFile(client, WORKFLOW_PATH),
    workflowState(client),
  ]);
  if (text === undefined) {
    return [
      fault(
        `${WORKFLOW_PATH} is not on the default branch.`,
        "Merge the pull request that sets up Planloom. If there is none, label an issue `planloom`.",
      ),
    ];
  }
  const pin = pinIn(text, client.login);
  if (!pin) {
    return [
      fault(
        `${WORKFLOW_PATH} is not valid YAML, or has no step with \`app: ${client.login}\`.`,
        "Correct it, or delete it and label an issue `planloom` to have a new one proposed.",
      ),
    ];
  }
  return orWell(
    [
      state === "disabled" && fault("The workflow is disabled.", "Enable it on the Actions tab."),
      state === "missing" &&
        fault("GitHub does not list the workflow.", "Allow Actions in the repository's settings."),
      await checkPin(client, pin, action),
      ...checkParts(pin, client.login),
    ],
    "The workflow is enabled, whole, and pins this version of the Action.",
  );
}

async function checkPin(
  client: RepoClient,
  { run, checkout }: Pin,
  action: ShippedAction,
): Promise<Verdict | false> {
  const stale = warning("The workflow pins another build of the Action than this App's.", UPGRADE);
  if (!checkout) {
    const uses = String(run.get("uses"));
    if (!(await isPublished(client, uses)))
      return fault(
        `The App cannot find the Action ${uses}.`,
        "Correct `uses`, or PLANLOOM_ACTION.",
      );
    return !("uses" in action && action.uses === uses) && stale;
  }
  const commit = String(checkout.getIn(["with", "ref"]));
  const head = await readRef(client, ACTION_REF);
  if (!head || !(await contains(client, head, commit).catch(ignoring(404, 422)))) {
    return fault(
      `The pinned commit ${commit} is not on the branch planloom/action, so GitHub may not keep it.`,
      `Restore that branch, or move the pin. ${UPGRADE}`,
    );
  }
  return !("files" in action && (await holdsBuild(client, commit, await action.files()))) && stale;
}

/** An App cannot see a private repository on which it is not installed, though a runner may. */
async function isPublished({ octokit }: RepoClient, uses: string): Promise<boolean> {
  const [, owner, repo, ref] = /^([\w-]+)\/([\w.-]+)[^@]*@(.+)$/.exec(uses) ?? [];
  if (!owner || !repo || !ref) return false;
  if (!(await octokit.rest.repos.get({ owner, repo }).catch(ignoring(404)))) return true;
  const commits = await octokit.rest.repos
    .listCommits({ owner, repo, sha: ref, per_page: 1 })
    .catch(ignoring(404, 409, 422));
  return commits !== undefined;
}

/** Compares with the workflow that the App would write today. */
function checkParts({ document, steps, run }: Pin, login: string): (Verdict | false)[] {
  const workflow: unknown = document.toJS();
  const fresh = workflowFile(login, { uses: "any" });
  const model: unknown = parse(fresh);
  const name = Object.keys(Object(valueAt(workflow, ["jobs"]))).find(
    (key) => document.getIn(["jobs", key, "steps"]) === steps,
  );
  const job = valueAt(workflow, ["jobs", name ?? ""]);
  const compact = (value: unknown): string => String(value).replace(/\s/g, "");
  const restore = (part: string): Verdict =>
    fault(`The workflow has lost a part that it needs.`, `Restore ${part}.`);

  const title = valueAt(model, ["run-name"]);
  const permissions = valueAt(job, ["permissions"]) ?? valueAt(workflow, ["permissions"]);
  const levels = isRecord(permissions) ? Object.values(permissions) : [permissions];
  const reads = (scope: string): boolean =>
    typeof permissions === "string" ||
    ["read", "write"].includes(String(valueAt(permissions, [scope])));
  const checksOut = [valueAt(job, ["steps"])]
    .flat()
    .some(
      (step) =>
        String(valueAt(step, ["uses"])).startsWith("actions/checkout@") &&
        ["path", "repository", "ref"].every(
          (input) => valueAt(step, ["with", input]) === undefined,
        ),
    );
  return [
    compact(valueAt(workflow, ["run-name"])) !== compact(title) &&
      restore(`\`run-name: ${String(title)}\`, by which a run is matched to its job`),
    ...["job", "task"].flatMap((input) => [
      valueAt(workflow, ["on", "workflow_dispatch", "inputs", input]) === undefined &&
        restore(`the input \`${input}\` under \`on.workflow_dispatch.inputs\``),
      compact(run.getIn(["with", input])) !== `\${{inputs.${input}}}` &&
        restore(`\`${input}: \${{ inputs.${input} }}\` in the Action's step`),
    ]),
    !(reads("contents") && reads("actions")) &&
      restore("`contents: read` and `actions: read` under `permissions`"),
    !checksOut && restore("the first step, which checks out the default branch"),
    levels.some((level) => String(level).startsWith("write")) &&
      warning(
        "The job's token can write, which no job needs.",
        "Grant only `read` under `permissions`.",
      ),
    !String(valueAt(job, ["if"])).includes(STOP_VARIABLE) &&
      warning(
        `The variable ${STOP_VARIABLE} does not stop this workflow.`,
        `Restore the job's \`if: ${String(valueAt(model, ["jobs", "planloom", "if"]))}\`.`,
      ),
    (valueAt(workflow, ["concurrency"]) ?? valueAt(job, ["concurrency"])) !== undefined &&
      warning(
        "`concurrency` lets GitHub cancel jobs that wait.",
        "Remove it, and set `limits.parallel_jobs`.",
      ),
  ];
}
