import type { Probot } from "probot";
import { WORKFLOW_PATH } from "../../contracts/job.ts";
import { ORGANISATION_REPO, SETTINGS_PATH } from "../../contracts/settings.ts";
import type { Arrival } from "../store/inbox.ts";
import { CHECK_PREFIX } from "../views/checks.ts";
import {
  branchDeleted,
  checksOn,
  dequeued,
  endedOnDefault,
  issueClosed,
  organisationSettingsChanged,
  PLAN_BRANCHES,
  pullChanged,
  pullPushed,
  pushedToDefault,
  runEnded,
} from "./changes.ts";
import { listenToPeople } from "./people.ts";
import { type On } from "./routing.ts";

interface Listener {
  store: (arrival: Arrival) => Promise<void>;
  ownLogin: () => Promise<string>;
}

/** Turns each webhook that matters into a fact, stored before the webhook is answered. */
export function listen(probot: Probot, { store, ownLogin }: Listener): void {
  const on: On = (names, translate) => {
    probot.on(names, async (context) => {
      const routed = await translate(context.payload as Parameters<typeof translate>[0]);
      // One webhook may give two facts: a review with a command in it, say.
      if (routed) await store({ delivery: `${context.id} ${routed.fact.type}`, ...routed });
    });
  };
  listenToPeople(on);

  on(["issues.closed", "issues.deleted", "issues.transferred"], ({ repository, issue, action }) =>
    issueClosed(repository, issue.number, action !== "closed"),
  );

  on(
    [
      "pull_request.synchronize",
      "pull_request.closed",
      "pull_request.reopened",
      "pull_request.edited",
      "pull_request.ready_for_review",
    ],
    async ({ repository, pull_request, sender }) => {
      // The effect that made our own change reports it, but a merge queue finishes later.
      // No webhook may be lost for want of our name: without it, the pull request is merely read again.
      if (pull_request.state === "open" && sender?.login === (await ownLogin().catch(() => "")))
        return false;
      return pullChanged(repository, pull_request);
    },
  );

  on(
    ["pull_request.opened", "pull_request.synchronize", "pull_request.reopened"],
    ({ repository, pull_request, installation }) =>
      installation !== undefined && pullPushed(repository, installation.id, pull_request),
  );

  on(["pull_request.dequeued"], ({ repository, pull_request, reason }) =>
    dequeued(repository, pull_request.number, reason),
  );

  on(
    ["check_run.created", "check_run.completed"],
    ({ repository, check_run }) =>
      !check_run.name.startsWith(CHECK_PREFIX) && checksOn(repository, check_run.head_sha),
  );

  on(["status"], ({ repository, sha }) => checksOn(repository, sha));

  on(["workflow_run.completed"], ({ repository, workflow_run: run }) => {
    if (run.path === WORKFLOW_PATH) return run.run_attempt <= 1 && runEnded(repository, run);
    return (
      endedOnDefault(repository, repository.default_branch, run) ||
      checksOn(repository, run.head_sha)
    );
  });

  on(["push"], ({ repository, ref, commits, deleted, before, after }) => {
    if (deleted && ref.startsWith(`refs/heads/${PLAN_BRANCHES}`))
      return branchDeleted(repository, ref.slice("refs/heads/".length), before);

    return (
      ref === `refs/heads/${repository.default_branch}` &&
      pushedToDefault(repository, before, after, changesSettings(commits))
    );
  });

  on(
    ["push"],
    ({ repository, ref, commits, installation }) =>
      repository.name.toLowerCase() === ORGANISATION_REPO &&
      ref === `refs/heads/${repository.default_branch}` &&
      changesSettings(commits) &&
      organisationSettingsChanged(Number(installation?.id)),
  );
}

function changesSettings(
  commits: Partial<Record<"added" | "modified" | "removed", string[]>>[],
): boolean {
  return commits.some(({ added = [], modified = [], removed = [] }) =>
    [added, modified, removed].flat().includes(SETTINGS_PATH),
  );
}
