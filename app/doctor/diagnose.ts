import type { ProbotOctokit } from "probot";
import { WORKFLOW_PATH } from "../../contracts/job.ts";
import { messageOf } from "../../contracts/text.ts";
import type { ShippedAction } from "../effects/context.ts";
import { readSettings } from "../effects/read-settings.ts";
import type { GitHub } from "../github/client.ts";
import { ignoring } from "../github/errors.ts";
import { listRepos } from "../github/installations.ts";
import { readTextFile } from "../github/repos.ts";
import {
  checkDeliveries,
  checkInstallation,
  checkRegistration,
  type Grant,
  type Manifest,
} from "./app.ts";
import { runCheckup } from "./checkup.ts";
import { examine, fault, isFault, warning, type Finding } from "./finding.ts";
import { checkRules } from "./rules.ts";
import { checkDefaults, checkSettings } from "./settings.ts";
import { checkWorkflow } from "./workflow.ts";

export interface Patient {
  /** Signed in as the App itself. */
  octokit: ProbotOctokit;
  github: GitHub;
  manifest: Manifest;
  action: ShippedAction;
  onJobStarted: (url: string) => void;
}

type Installation = Awaited<ReturnType<ProbotOctokit["rest"]["apps"]["getInstallation"]>>["data"];

/** Checks the App, and one repository or all that have the workflow. Findings come as they are made. */
export async function* diagnose(patient: Patient, slug?: string): AsyncGenerator<Finding[]> {
  const { octokit, manifest } = patient;
  let app: Grant & { html_url: string };
  try {
    app = (await octokit.rest.apps.getAuthenticated()).data as typeof app;
  } catch (error) {
    const fix = "Check APP_ID, PRIVATE_KEY, GITHUB_API_URL and this machine's clock.";
    yield await examine("App", "credentials", () => [
      fault(`Signing in as the App failed: ${messageOf(error)}`, fix),
    ]);
    return;
  }
  yield await examine("App", "permissions", () => checkRegistration(app, manifest));
  yield await examine("App", "webhooks", () => checkDeliveries(octokit));

  let installations: Installation[] = [];
  yield await examine(slug ?? "App", "installation", async () => {
    installations = await installationsFor(octokit, slug);
    const message = `The App is not installed ${slug ? `on ${slug}, or there is no such repository` : "anywhere"}.`;
    return installations.length > 0
      ? []
      : [fault(message, `Install it at ${app.html_url}/installations/new.`)];
  });
  for (const installation of installations) {
    const { id, account } = installation;
    const owner = (account && "login" in account ? account.login : account?.slug) ?? "";
    yield await examine(owner, "installation", () =>
      checkInstallation(installation, app, manifest),
    );
    if (installation.suspended_at) continue;
    yield await examine(owner, "defaults", () => checkDefaults(patient.github, id, owner));
    yield* slug ? oneRepository(patient, id, slug) : allRepositories(patient, id, owner);
  }
}

async function installationsFor(octokit: ProbotOctokit, slug?: string): Promise<Installation[]> {
  if (!slug) return octokit.paginate(octokit.rest.apps.listInstallations, { per_page: 100 });
  const [owner = "", repo = ""] = slug.split("/");
  const response = await octokit.rest.apps
    .getRepoInstallation({ owner, repo })
    .catch(ignoring(404));
  return response ? [response.data] : [];
}

async function* allRepositories(
  patient: Patient,
  installation: number,
  owner: string,
): AsyncGenerator<Finding[]> {
  const { github } = patient;
  const slugs: string[] = [];
  yield await examine(owner, "repositories", async () => {
    const all = (await listRepos(github, installation)).filter(({ archived }) => !archived);
    const workflows = await Promise.all(
      all.map(async ({ slug }) =>
        readTextFile(await github.repo(installation, slug), WORKFLOW_PATH),
      ),
    );
    slugs.push(...all.flatMap(({ slug }, at) => (workflows[at] === undefined ? [] : slug)));
    const fix =
      "Merge a pull request that sets up Planloom, or label an issue `planloom` to get one.";
    return slugs.length > 0 ? [] : [warning("No repository has the workflow.", fix)];
  });
  for (const slug of slugs) yield await inspect(patient, installation, slug);
}

async function* oneRepository(
  patient: Patient,
  installation: number,
  slug: string,
): AsyncGenerator<Finding[]> {
  const { github, onJobStarted } = patient;
  const findings = await inspect(patient, installation, slug);
  yield findings;
  yield await examine(slug, "job", async () => {
    const client = await github.repo(installation, slug);
    const read = await readSettings(github, installation, client);
    return read.ok && !findings.some((one) => one.check === "workflow" && isFault(one))
      ? runCheckup(client, read.settings, onJobStarted)
      : [warning("Set-up and the gate were not run.", "Fix the workflow and the settings first.")];
  });
}

async function inspect(
  { github, action }: Patient,
  installation: number,
  slug: string,
): Promise<Finding[]> {
  const client = await github.repo(installation, slug);
  const findings = await Promise.all([
    examine(slug, "workflow", () => checkWorkflow(client, action)),
    examine(slug, "settings", () => checkSettings(github, installation, client)),
    examine(slug, "rules", () => checkRules(client)),
  ]);
  return findings.flat();
}
