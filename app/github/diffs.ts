import type { RepoClient } from "./client.ts";
import { isByWriter } from "./repos.ts";

const PULLS_SHOWN = 20;
const FILES_SHOWN = 40;
const DIFF_LIMIT = 60_000;

interface ChangedFile {
  filename: string;
  changes: number;
  patch?: string;
}

function filesOf({ octokit, at }: RepoClient, number: number): Promise<ChangedFile[]> {
  return octokit.paginate(octokit.rest.pulls.listFiles, {
    ...at,
    pull_number: number,
    per_page: 100,
  });
}

/** Only writers': anybody can open one, from a fork or from a branch of the repository itself. */
export async function newestOpenPulls(
  client: RepoClient,
): Promise<{ number: number; title: string; body: string }[]> {
  const { octokit, at } = client;
  const { data } = await octokit.rest.pulls.list({
    ...at,
    state: "open",
    sort: "updated",
    direction: "desc",
    per_page: 100,
  });
  const pulls = data
    .filter(
      ({ user, head, base }) =>
        user?.type === "User" &&
        head.repo?.id === base.repo.id &&
        !head.ref.startsWith("planloom/"),
    )
    .slice(0, PULLS_SHOWN);
  const writers = new Set<string | undefined>();
  for (const [login, user] of new Map(pulls.map((pull) => [pull.user?.login, pull.user])))
    if (await isByWriter(client, user)) writers.add(login);
  return pulls
    .filter(({ user }) => writers.has(user?.login))
    .map(({ number, title, body }) => ({ number, title, body: body ?? "" }));
}

export async function biggestFiles(
  client: RepoClient,
  number: number,
): Promise<{ path: string; changes: number }[]> {
  const files = (await filesOf(client, number)).toSorted((a, b) => b.changes - a.changes);
  return files.slice(0, FILES_SHOWN).map(({ filename, changes }) => ({ path: filename, changes }));
}

/** Files that do not fit are named, so that their reader knows what it has not seen. */
export async function readDiff(
  client: RepoClient,
  source: { pull: number } | { base: string; head: string },
): Promise<string> {
  const { octokit, at } = client;
  const files: ChangedFile[] =
    "pull" in source
      ? await filesOf(client, source.pull)
      : ((
          await octokit.rest.repos.compareCommitsWithBasehead({
            ...at,
            basehead: `${source.base}...${source.head}`,
          })
        ).data.files ?? []);
  let room = DIFF_LIMIT;
  return files
    .map(({ filename, changes, patch }) => {
      if (!patch || patch.length > room) return `${filename}: ${changes} changed lines, not shown`;
      room -= patch.length;
      return `--- a/${filename}\n+++ b/${filename}\n${patch}`;
    })
    .join("\n");
}

export async function changesFile(
  client: RepoClient,
  number: number,
  path: string,
): Promise<boolean> {
  return (await filesOf(client, number)).some(({ filename }) => filename === path);
}
