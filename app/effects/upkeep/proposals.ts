import { blobId } from "../../../contracts/change.ts";
import { WORKFLOW_PATH } from "../../../contracts/job.ts";
import { ORGANISATION_REPO, SETTINGS_PATH } from "../../../contracts/settings.ts";
import { branchRef } from "../../flow/lookup.ts";
import { START_LABELS } from "../../flow/planning/modes.ts";
import { proposeToolchain, TOOLCHAIN_FILES } from "../../flow/upkeep/toolchain.ts";
import type { RepoClient } from "../../github/client.ts";
import { createCommit, newFiles } from "../../github/commits.ts";
import { defineLabel } from "../../github/issues.ts";
import { openPull, pullFrom } from "../../github/pulls.ts";
import { moveRefs, requireRef } from "../../github/refs.ts";
import { readRepo, readTextFile, readTexts } from "../../github/repos.ts";
import { readSnapshot } from "../../github/trees.ts";
import { titleFor } from "../../views/conventions.ts";
import { pinIn, withPin } from "../../views/pin.ts";
import {
  onboardingBody,
  SCHEMA_PATH,
  schemaFile,
  settingsFile,
  UPGRADE_TITLE,
  upgradeBody,
} from "../../views/upkeep.ts";
import { workflowFile } from "../../views/workflow.ts";
import type { Context } from "../context.ts";
import { publishAction } from "../publish-action.ts";

const SETUP_BRANCH = "planloom/setup";

type Repository = Awaited<ReturnType<typeof readRepo>>;

interface Proposal {
  branch: string;
  title: string;
  body: string;
  files: Record<string, string>;
}

/** Returns the open pull request. One that a person has closed is proposed again only for a request. */
export async function proposeOnboarding(
  { client, action }: Context,
  { insist }: { insist: boolean },
): Promise<number | undefined> {
  // It is selected for the defaults that it holds, and whatever settings it gets are every repository's.
  const holdsDefaults = client.at.repo.toLowerCase() === ORGANISATION_REPO;
  if (holdsDefaults && !insist) return undefined;
  let branch = SETUP_BRANCH;
  for (let copy = 2; ; copy += 1) {
    const earlier = await pullFrom(client, branch);
    if (!earlier) break;
    if (earlier.open) return earlier.number;
    branch = `${SETUP_BRANCH}-${copy}`;
  }
  if (branch !== SETUP_BRANCH && !insist) return undefined;

  const repo = await readRepo(client);
  if (repo.recentSubjects.length === 0) return undefined;
  const head = await requireRef(client, branchRef(repo.defaultBranch));
  const [{ entries }, source] = await Promise.all([
    readSnapshot(client, head, [SETTINGS_PATH]),
    publishAction(client, repo.nodeId, action),
  ]);
  const names = [...entries.keys()].filter((path) => !path.includes("/"));
  const texts = await readTexts(client, head, names, TOOLCHAIN_FILES);
  const toolchain = proposeToolchain(names, texts);
  const keepsSettings = holdsDefaults || entries.has(SETTINGS_PATH);
  for (const { name, purpose } of START_LABELS) await defineLabel(client, name, purpose);
  return propose(client, repo, head, {
    branch,
    title: "Set up Planloom",
    body: onboardingBody(repo.url, keepsSettings ? undefined : toolchain),
    files: {
      [WORKFLOW_PATH]: workflowFile(client.login, source, toolchain.steps),
      ...(!keepsSettings && {
        [SETTINGS_PATH]: settingsFile(toolchain),
        [SCHEMA_PATH]: schemaFile(),
      }),
    },
  });
}

/** Each build of the Action is proposed once, so closing its pull request is an answer. */
export async function proposeUpgrade(
  { client, action }: Context,
  seen: string,
): Promise<number | undefined> {
  if (!pinIn(seen, client.login)) return undefined;
  const repo = await readRepo(client);
  const [head, source] = await Promise.all([
    requireRef(client, branchRef(repo.defaultBranch)),
    publishAction(client, repo.nodeId, action),
  ]);
  const [workflow = "", schema] = await Promise.all([
    readTextFile(client, WORKFLOW_PATH, head),
    readTextFile(client, SCHEMA_PATH, head),
  ]);
  const moved = withPin(workflow, client.login, source);
  if (moved === workflow) return undefined;
  const branch = `planloom/upgrade-${blobId(Buffer.from(JSON.stringify(source))).slice(0, 8)}`;
  const earlier = await pullFrom(client, branch);
  if (earlier) return earlier.open ? earlier.number : undefined;
  return propose(client, repo, head, {
    branch,
    title: UPGRADE_TITLE,
    body: upgradeBody(source),
    files: { [WORKFLOW_PATH]: moved, ...(schema !== undefined && { [SCHEMA_PATH]: schemaFile() }) },
  });
}

export async function propose(
  client: RepoClient,
  repo: Repository,
  head: string,
  { branch, body, files, ...wanted }: Proposal,
): Promise<number | undefined> {
  const title = titleFor(repo, wanted.title);
  const commit = await createCommit(client, {
    message: title,
    parents: [head],
    baseTree: (await readSnapshot(client, head, [])).tree,
    files: newFiles(
      Object.fromEntries(Object.entries(files).map(([path, text]) => [path, Buffer.from(text)])),
    ),
  });
  // If the branch is there already, an earlier attempt made it, or another request at the same moment.
  await moveRefs(client, repo.nodeId, { ref: branchRef(branch), from: undefined, to: commit });
  const pull = await openPull(client, {
    branch,
    base: repo.defaultBranch,
    title,
    body,
    draft: false,
  });
  return "number" in pull ? pull.number : undefined;
}
