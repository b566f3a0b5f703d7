import { randomUUID } from "node:crypto";
import * as z from "zod";
import { messageOf } from "../../../contracts/text.ts";
import type { Json } from "../json/basics.ts";
import type { PullIssue } from "../model.ts";
import { found, refuseIf } from "../refusal.ts";
import { enqueue } from "../world/merge-queue.ts";
import { isStillWorkingOut } from "../world/mergeable.ts";
import { mergePull } from "../world/merges.ts";
import { hasQueue, mayBypass } from "../world/rules.ts";
import type { Call, Route } from "./api.ts";
import { pullOf } from "./pulls.ts";

const mergeRequest = z.object({
  sha: z.string().optional(),
  merge_method: z.enum(["merge", "squash", "rebase"]).optional(),
  commit_title: z.string().optional(),
  commit_message: z.string().optional(),
});

const asyncRequest = mergeRequest.extend({
  merge_action: z.enum(["default", "direct_merge", "merge_queue"]).default("default"),
  bypass_rules: z.boolean().default(false),
});

interface Result {
  status: "pending" | "merged" | "enqueued" | "failed";
  details: Json;
}

const ENQUEUED: Result = {
  status: "enqueued",
  details: { message: "Pull request is in the merge queue." },
};

function merged(sha: string): Result {
  return { status: "merged", details: { message: "Pull request was merged.", sha } };
}

function failed(message: string): Result {
  return { status: "failed", details: { message } };
}

export function mergeRoutes(on: Route): void {
  const requests = new Map<string, { issue: PullIssue; result: Result }>();

  on("PUT /pulls/:number/merge", "contents:write", async (call) => {
    const { hub, repo, by } = call;
    const request = { ...(await call.body(mergeRequest)), bypass_rules: mayBypass(repo, by) };
    refuseIf(isStillWorkingOut(repo, pullOf(call)), "Pull Request is not mergeable", 405);
    const sha = await hub.exclusively(repo, () => mergePull(call, pullOf(call), request));
    return { sha, merged: true, message: "Pull Request successfully merged" };
  });

  on("PUT /pulls/:number/merge-async", "contents:write", async (call) => {
    const { hub, repo, http } = call;
    const issue = pullOf(call);
    const { pull } = issue;
    const request = { sha: pull.head.sha, ...(await call.body(asyncRequest)) };
    if (pull.merge) return merged(pull.merge.sha);
    if (repo.mergeQueue.some((entry) => entry.issue === issue)) return ENQUEUED;
    if (issue.state === "closed") return http.json(failed("Pull request is closed."), 400);
    if (pull.draft) return http.json(failed("Pull request is still a draft."), 400);
    const earlier = requests
      .values()
      .find((one) => one.issue === issue && one.result.status === "pending");
    if (earlier) return http.json(earlier.result, 409);

    const uuid = randomUUID();
    const details = {
      message: "Merge request is in progress.",
      uuid,
      merge_method: request.merge_method ?? "default",
      merge_action: request.merge_action,
      expected_head_sha: request.sha,
    };
    const pending: Result = { status: "pending", details };
    requests.set(uuid, { issue, result: pending });
    hub.later(repo, async () => {
      const result = await carryOut(call, issue, request).catch((error: unknown) =>
        failed(messageOf(error)),
      );
      requests.set(uuid, { issue, result });
    });
    return http.json(pending, 202);
  });

  on(
    "GET /pulls/:number/merge-async/:uuid",
    "contents:read",
    (call) => found(requests.get(call.param("uuid"))).result,
  );
}

async function carryOut(
  call: Call,
  issue: PullIssue,
  { merge_action: action, ...request }: z.infer<typeof asyncRequest>,
): Promise<Result> {
  const { repo, by } = call;
  if (action === "merge_queue" || (action === "default" && hasQueue(repo, issue.pull.base.ref))) {
    await enqueue(call, issue, request);
    return ENQUEUED;
  }
  const bypass = request.bypass_rules && mayBypass(repo, by);
  return merged(await mergePull(call, issue, { ...request, bypass_rules: bypass }));
}
