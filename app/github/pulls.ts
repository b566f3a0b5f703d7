import type { EffectInput, EffectResult } from "../flow/effect.ts";
import type { RepoClient } from "./client.ts";
import { hasStatus } from "./errors.ts";
import { readRef } from "./refs.ts";

/** Takes over the open pull request for the branch, if there is one already. */
interface Opened {
  number: number;
  node_id: string;
  title: string;
  state: string;
  draft?: boolean;
  head: { sha: string };
}

/** `triedSince` says that an attempt made after that time may have taken effect. */
export async function openPull(
  client: RepoClient,
  wanted: Omit<EffectInput<"open-pull">, "askedAt">,
  triedSince?: number,
): Promise<EffectResult<"open-pull">> {
  const { octokit, at } = client;
  const { branch, ...fields } = wanted;
  const query = { ...at, head: `${at.owner}:${branch}`, base: wanted.base };
  let pull: Opened | undefined;
  // A repeat may be withdrawn before it is sent, and must still report what the first attempt opened.
  if (triedSince !== undefined) {
    const { data } = await octokit.rest.pulls.list({ ...query, state: "all" });
    // A person may have closed it since. GitHub's times are whole seconds.
    pull =
      data.find(({ state }) => state === "open") ??
      data.find(({ created_at: time }) => Date.parse(time) + 1000 > triedSince);
  }
  try {
    pull ??= (await octokit.rest.pulls.create({ ...at, ...fields, head: branch })).data;
  } catch (error) {
    if (!hasStatus(error, 422)) throw error;
    if (wanted.draft && /draft/i.test(error.message))
      return openPull(client, { ...wanted, draft: false });
    if (/no commits between/i.test(error.message)) return { empty: true };
    [pull] = (await octokit.rest.pulls.list(query)).data;
    if (!pull) throw error;
  }
  return {
    number: pull.number,
    nodeId: pull.node_id,
    title: pull.title,
    draft: pull.draft ?? false,
    head: pull.head.sha,
    closed: pull.state !== "open",
  };
}

export async function inspectPull(
  client: RepoClient,
  number: number,
): Promise<EffectResult<"inspect-pull">> {
  const { data } = await client.octokit.rest.pulls.get({ ...client.at, pull_number: number });
  // A pull request learns of a push some moments after its branch does.
  const branchHead =
    data.state === "open" ? await readRef(client, `refs/heads/${data.head.ref}`) : undefined;
  return {
    state: data.merged ? "merged" : data.state,
    head: branchHead ?? data.head.sha,
    base: data.base.ref,
    outdated: data.mergeable_state === "behind",
    title: data.title,
    draft: data.draft ?? false,
    mergedAs: (data.merged && data.merge_commit_sha) || undefined,
    // Its answer may be about the head before a push.
    mergeable: branchHead === data.head.sha ? (data.mergeable ?? undefined) : undefined,
  };
}

export async function editPull(
  { octokit, at }: RepoClient,
  number: number,
  fields: { title?: string; state?: "closed" },
): Promise<void> {
  await octokit.rest.pulls.update({ ...at, pull_number: number, ...fields });
}

export async function rewriteBody(
  { octokit, at }: RepoClient,
  number: number,
  rewrite: (body: string) => string,
): Promise<void> {
  const { data } = await octokit.rest.pulls.get({ ...at, pull_number: number });
  const body = rewrite(data.body ?? "");
  if (body !== data.body) await octokit.rest.pulls.update({ ...at, pull_number: number, body });
}

export async function markReady({ octokit }: RepoClient, pullRequestId: string): Promise<void> {
  await octokit.graphql(
    `mutation ($input: MarkPullRequestReadyForReviewInput!) {
      markPullRequestReadyForReview(input: $input) { clientMutationId }
    }`,
    { input: { pullRequestId } },
  );
}

/** The newest pull request from one of the repository's own branches. */
export async function pullFrom(
  { octokit, at }: RepoClient,
  branch: string,
): Promise<{ number: number; open: boolean } | undefined> {
  const {
    data: [pull],
  } = await octokit.rest.pulls.list({ ...at, head: `${at.owner}:${branch}`, state: "all" });
  return pull && { number: pull.number, open: pull.state === "open" };
}
