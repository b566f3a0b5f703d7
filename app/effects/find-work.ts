import type { EffectResult } from "../flow/effect.ts";
import { branchRef, childBranch } from "../flow/lookup.ts";
import type { RepoClient } from "../github/client.ts";
import { readRef } from "../github/refs.ts";
import type { Handler } from "./context.ts";

/** What GitHub has of a piece of work, from a time that the store has lost. */
export const findWork: Handler<"find-work"> = async ({ github, client, plan, slug }, wanted) => {
  if ("branch" in wanted) return { landed: await landingOf(client, wanted.branch) };
  const { octokit, at, login } = await github.repo(plan.installation, plan.request.repo);
  const filed = await octokit.paginate(octokit.rest.issues.listSubIssues, {
    ...at,
    issue_number: plan.request.number,
    per_page: 100,
  });
  const isFree = (id: number): boolean => plan.children.every(({ issue }) => issue?.id !== id);
  const issue = filed
    .filter(({ user, repository_url: url }) => user?.login === login && url.endsWith(`/${slug}`))
    .findLast(({ id, number, title, state_reason: reason }) =>
      wanted.issue
        ? number === wanted.issue
        : title === wanted.title && reason !== "not_planned" && isFree(Number(id)),
    );
  if (!issue) return {};
  const branch = childBranch(issue.number);
  return {
    issue: { number: issue.number, id: Number(issue.id) },
    landed: await landingOf(client, branch),
    head: await readRef(client, branchRef(branch)),
  };
};

async function landingOf(
  { octokit, at }: RepoClient,
  branch: string,
): Promise<EffectResult<"find-work">["landed"]> {
  const { data } = await octokit.rest.pulls.list({
    ...at,
    head: `${at.owner}:${branch}`,
    state: "all",
  });
  return data[0]?.merged_at ? { as: data[0].merge_commit_sha ?? undefined } : undefined;
}
