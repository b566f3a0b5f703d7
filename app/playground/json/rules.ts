import type { BranchRules, Repo } from "../model.ts";
import { needsPull } from "../world/rules.ts";
import type { Json } from "./basics.ts";

export function rulesetJson(rules: BranchRules): Json[] {
  const { requiredChecks, strict = false, approvals = 0, codeOwners = false } = rules;
  const checks = {
    required_status_checks: requiredChecks?.map((context) => ({ context })),
    strict_required_status_checks_policy: strict,
    do_not_enforce_on_create: true,
  };
  const reviews = {
    required_approving_review_count: approvals,
    require_code_owner_review: codeOwners,
    allowed_merge_methods: rules.methods ?? ["merge", "squash", "rebase"],
    dismiss_stale_reviews_on_push: false,
    require_last_push_approval: false,
    required_review_thread_resolution: false,
  };
  return [
    requiredChecks ? [{ type: "required_status_checks", parameters: checks }] : [],
    needsPull(rules) ? [{ type: "pull_request", parameters: reviews }] : [],
    rules.signed ? [{ type: "required_signatures" }] : [],
    rules.queue ? [{ type: "merge_queue" }] : [],
  ].flat();
}

export function protectionJson(url: string, rules: BranchRules): Json {
  const { requiredChecks, strict = false, approvals = 0, codeOwners = false } = rules;
  const reviews = {
    required_approving_review_count: approvals,
    require_code_owner_reviews: codeOwners,
    dismiss_stale_reviews: false,
  };
  return {
    url,
    required_status_checks: requiredChecks && {
      strict,
      contexts: requiredChecks,
      checks: requiredChecks.map((context) => ({ context, app_id: null })),
    },
    required_pull_request_reviews: needsPull(rules) ? reviews : undefined,
    required_signatures: { url: `${url}/required_signatures`, enabled: rules.signed ?? false },
    allow_force_pushes: { enabled: false },
    allow_deletions: { enabled: false },
  };
}

export function protectionNodes(repo: Repo): Json[] {
  return repo.rules
    .filter(({ classic }) => classic && !repo.freePlan)
    .map((rules) => ({
      pattern: rules.branch ?? repo.defaultBranch,
      requiresApprovingReviews: needsPull(rules),
      requiresStatusChecks: rules.requiredChecks !== undefined,
      allowsDeletions: false,
      lockBranch: false,
    }));
}
