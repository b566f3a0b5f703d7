import { createHash } from "node:crypto";
import { timestamp, type Hub } from "../hub.ts";
import type { Artifact, CheckRun, Repo, Run, Status } from "../model.ts";
import {
  apiUrl,
  appJson,
  links,
  nodeId,
  pageUrl,
  repoJson,
  userJson,
  type Json,
} from "./basics.ts";
import { eventCommitJson } from "./commits.ts";
import { pullsAtJson } from "./pulls.ts";

export function checkRunJson(hub: Hub, repo: Repo, check: CheckRun): Json {
  const url = apiUrl(hub, repo, `/check-runs/${check.id}`);
  const page = pageUrl(hub, repo, `/runs/${check.id}`);
  const { title = null, summary = null } = check.output;
  return {
    id: check.id,
    node_id: nodeId("CR", check.id),
    name: check.name,
    head_sha: check.head,
    url,
    html_url: page,
    details_url: check.detailsUrl ?? page,
    external_id: check.externalId,
    status: check.status,
    conclusion: check.conclusion,
    started_at: check.createdAt,
    completed_at: check.conclusion ? (check.completedAt ?? check.createdAt) : null,
    output: {
      title,
      summary,
      text: null,
      annotations_count: check.annotations.length,
      annotations_url: `${url}/annotations`,
    },
    check_suite: { id: check.suiteId },
    app: appJson(hub, check.app),
    pull_requests: pullsAtJson(hub, repo, check.head),
  };
}

export function statusJson(hub: Hub, repo: Repo, status: Status): Json {
  return {
    id: status.id,
    node_id: nodeId("SC", status.id),
    url: apiUrl(hub, repo, `/statuses/${status.sha}`),
    context: status.context,
    state: status.state,
    description: status.description,
    creator: userJson(hub, status.creator),
    avatar_url: null,
    target_url: null,
    created_at: status.createdAt,
    updated_at: status.createdAt,
  };
}

export function workflowJson(
  hub: Hub,
  repo: Repo,
  { name, path }: { name: string; path: string },
): Json {
  const id = createHash("sha1").update(path).digest().readUInt32BE();
  const url = apiUrl(hub, repo, `/actions/workflows/${id}`);
  return {
    ...links(url, "badge html"),
    id,
    node_id: nodeId("W", id),
    name,
    path,
    url,
    state: "active",
    created_at: hub.startedAt,
    updated_at: hub.startedAt,
  };
}

export function runJson(hub: Hub, repo: Repo, run: Run): Json {
  const url = apiUrl(hub, repo, `/actions/runs/${run.id}`);
  return {
    ...links(url, "artifacts cancel check_suite jobs logs rerun workflow"),
    id: run.id,
    node_id: nodeId("WFR", run.id),
    url,
    html_url: pageUrl(hub, repo, `/actions/runs/${run.id}`),
    name: run.name,
    display_title: run.title,
    path: run.path,
    workflow_id: workflowJson(hub, repo, run)["id"],
    check_suite_id: run.suiteId,
    check_suite_node_id: nodeId("CS", run.suiteId),
    run_number: repo.runs.indexOf(run) + 1,
    run_attempt: run.attempt,
    previous_attempt_url: null,
    event: run.event,
    status: run.status,
    conclusion: run.conclusion,
    actor: userJson(hub, run.actor),
    triggering_actor: userJson(hub, run.triggeringActor),
    head_branch: run.branch,
    head_sha: run.head.sha,
    head_commit: eventCommitJson(hub, repo, run.head),
    repository: repoJson(hub, repo),
    head_repository: repoJson(hub, repo),
    pull_requests: pullsAtJson(hub, repo, run.head.sha),
    created_at: run.createdAt,
    updated_at: run.createdAt,
    run_started_at: run.createdAt,
  };
}

export function jobJson(hub: Hub, repo: Repo, run: Run, check: CheckRun): Json {
  const ran = check.log !== undefined || check.conclusion === null;
  return {
    id: check.id,
    node_id: nodeId("CR", check.id),
    name: check.name,
    url: apiUrl(hub, repo, `/actions/jobs/${check.id}`),
    html_url: pageUrl(hub, repo, `/runs/${check.id}`),
    check_run_url: apiUrl(hub, repo, `/check-runs/${check.id}`),
    run_id: run.id,
    run_url: apiUrl(hub, repo, `/actions/runs/${run.id}`),
    workflow_name: run.name,
    head_branch: run.branch,
    head_sha: check.head,
    status: check.status,
    conclusion: check.conclusion,
    created_at: check.createdAt,
    started_at: check.createdAt,
    completed_at: check.conclusion ? (check.completedAt ?? check.createdAt) : null,
    steps: check.failedStep
      ? [{ name: check.failedStep, number: 1, status: "completed", conclusion: "failure" }]
      : [],
    labels: [],
    runner_id: ran ? 1 : null,
    runner_name: ran ? "playground" : null,
    runner_group_id: null,
    runner_group_name: null,
  };
}

export function artifactJson(hub: Hub, repo: Repo, run: Run, { id, name, zip }: Artifact): Json {
  const url = apiUrl(hub, repo, `/actions/artifacts/${id}`);
  return {
    id,
    node_id: nodeId("AR", id),
    name,
    url,
    archive_download_url: `${url}/zip`,
    size_in_bytes: zip.length,
    expired: false,
    created_at: run.createdAt,
    updated_at: run.createdAt,
    expires_at: timestamp(Date.parse(run.createdAt) + 90 * 86_400_000),
  };
}
