import picomatch from "picomatch";
import type { RepoClient } from "./client.ts";
import { ignoring } from "./errors.ts";

/** Something that a rule keeps the App from doing to a branch. */
export interface Obstacle {
  /** A `push` moves the branch directly, and a `merge` through a pull request. */
  blocks: ("create" | "push" | "merge" | "delete")[];
  /** Completes "The rule ...". */
  demand: string;
  source: string;
}

type Rule = Awaited<
  ReturnType<RepoClient["octokit"]["rest"]["repos"]["getBranchRules"]>
>["data"][number];

interface Protection {
  pattern: string;
  requiresApprovingReviews: boolean;
  requiresStatusChecks: boolean;
  allowsDeletions: boolean;
  lockBranch: boolean;
}

/** The branch need not exist. Rulesets that the App may bypass are left out. */
export async function rulesetObstacles(
  { octokit, at }: RepoClient,
  branch: string,
): Promise<Obstacle[]> {
  const rules = await octokit
    .paginate(octokit.rest.repos.getBranchRules, { ...at, branch, per_page: 100 })
    .catch(ignoring(403, 404));
  const found = await Promise.all(
    (rules ?? []).map(async (rule) => {
      const obstacle = obstacleOf(rule, branch);
      if (!obstacle) return [];
      const ruleset = rule.ruleset_id
        ? await octokit.rest.repos
            .getRepoRuleset({ ...at, ruleset_id: rule.ruleset_id })
            .catch(ignoring(403, 404))
        : undefined;
      const { name, current_user_can_bypass: bypass = "never" } = ruleset?.data ?? {};
      if (["always", "exempt"].includes(bypass)) return [];
      return [{ ...obstacle, source: name ? `the ruleset “${name}”` : "a ruleset" }];
    }),
  );
  return found.flat();
}

function obstacleOf(rule: Rule, branch: string): Omit<Obstacle, "source"> | undefined {
  switch (rule.type) {
    case "creation":
      return { blocks: ["create"], demand: "restricts creations" };
    case "update":
      return { blocks: ["push", "merge"], demand: "restricts updates" };
    case "deletion":
      return { blocks: ["delete"], demand: "restricts deletions" };
    case "pull_request":
    case "merge_queue":
      return { blocks: ["push"], demand: "requires a pull request" };
    case "required_deployments":
      return { blocks: ["push", "merge"], demand: "requires deployments" };
    case "required_status_checks":
    case "workflows":
      return {
        blocks: rule.parameters?.do_not_enforce_on_create ? ["push"] : ["create", "push"],
        demand: "requires checks",
      };
    case "branch_name_pattern": {
      const { operator = "contains", pattern = "", negate = false } = rule.parameters ?? {};
      if (matches(branch, operator, pattern) !== negate) return undefined;
      const demand = `requires a name that ${negate ? "fails" : "passes"} the test “${operator.replace("_", " ")} ${pattern}”`;
      return { blocks: ["create"], demand };
    }
    default:
      return undefined;
  }
}

function matches(name: string, operator: string, pattern: string): boolean {
  if (operator === "starts_with") return name.startsWith(pattern);
  if (operator === "ends_with") return name.endsWith(pattern);
  if (operator === "contains") return name.includes(pattern);
  // GitHub's expressions are RE2's, which carry their flags inside.
  const source = pattern.replace(/^\(\?i\)/, "");
  return new RegExp(
    source.replace(/^\\A/, "^").replace(/\\z$/, "$"),
    source === pattern ? "" : "i",
  ).test(name);
}

/** The REST API shows classic protection only for a branch that exists. */
export async function readProtections({ octokit, at }: RepoClient): Promise<Protection[]> {
  const { repository } = await octokit.graphql<{
    repository: { branchProtectionRules: { nodes: Protection[] } };
  }>(
    `query ($owner: String!, $repo: String!) {
      repository(owner: $owner, name: $repo) {
        branchProtectionRules(first: 100) {
          nodes { pattern requiresApprovingReviews requiresStatusChecks allowsDeletions lockBranch }
        }
      }
    }`,
    at,
  );
  return repository.branchProtectionRules.nodes;
}

/** Only one classic rule applies: the one that names the branch, or else the oldest that matches. */
export function protectionObstacles(all: readonly Protection[], branch: string): Obstacle[] {
  const rule =
    all.find(({ pattern }) => pattern === branch) ??
    all.find(({ pattern }) => picomatch.isMatch(branch, pattern));
  if (!rule) return [];
  const source = `the branch protection rule “${rule.pattern}”`;
  const possible: [boolean, Obstacle["blocks"], string][] = [
    [rule.lockBranch, ["push", "merge"], "locks the branch"],
    [rule.requiresApprovingReviews, ["push"], "requires a pull request"],
    [rule.requiresStatusChecks, ["push"], "requires checks"],
    [!rule.allowsDeletions, ["delete"], "restricts deletions"],
  ];
  return possible.flatMap(([holds, blocks, demand]) => (holds ? { blocks, demand, source } : []));
}
