import type { Probot } from "probot";
import { jobIdOf, WORKFLOW_PATH } from "../../contracts/job.ts";
import { ORGANISATION_REPO, SETTINGS_PATH } from "../../contracts/settings.ts";
import { route } from "../flow/routes.ts";
import type { Arrival } from "../store/inbox.ts";
import { CHECK_PREFIX } from "../views/checks.ts";
import { listenToPeople } from "./people.ts";
import { about, type On, type Repository, type Routed } from "./routing.ts";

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
      if (routed) await store({ ...routed, delivery: `${context.id} ${routed.fact.type}` });
    });
  };
  listenToPeople(on);

  on(["issues.closed", "issues.deleted"], ({ repository, issue }) => ({
    ...about(repository, issue.number, (at) => ({ type: "issue-closed", at })),
    also: [route.closing(Number(repository.id), issue.number)],
  }));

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
      if (pull_request.state === "open" && sender?.login === (await ownLogin())) return false;
      const also =
        pull_request.state === "closed"
          ? [route.closing(Number(repository.id), pull_request.number)]
          : [];
      return {
        ...about(repository, pull_request.number, (at) => ({ type: "pull-changed", at })),
        also,
      };
    },
  );

  on(
    ["pull_request.opened", "pull_request.synchronize", "pull_request.reopened"],
    ({ repository, pull_request: { number, head }, installation }) => {
      // A child's settings are checked in its plan PR.
      if (!installation || head.ref.startsWith("planloom/child-")) return false;
      const site = {
        installation: installation.id,
        repoId: Number(repository.id),
        repo: repository.full_name,
      };
      return {
        route: route.upkeep(site.repoId),
        mayStart: true,
        fact: { type: "pull-pushed", ...site, number, head: head.sha },
      };
    },
  );

  on(["pull_request.dequeued"], ({ repository, pull_request, reason }) =>
    about(repository, pull_request.number, (at) => ({ type: "dequeued", at, reason })),
  );

  on(
    ["check_run.created", "check_run.completed"],
    ({ repository, check_run }) =>
      !check_run.name.startsWith(CHECK_PREFIX) && checksOn(repository, check_run.head_sha),
  );

  on(["status"], ({ repository, sha }) => checksOn(repository, sha));

  on(["workflow_run.completed"], ({ repository, workflow_run: run }) => {
    const repoId = Number(repository.id);
    if (run.path !== WORKFLOW_PATH) {
      return run.head_branch === repository.default_branch && !run.event.startsWith("pull_request")
        ? onDefault(repository, false, false)
        : checksOn(repository, run.head_sha);
    }
    if (run.run_attempt > 1) return false;
    // By title in case the dispatch has not answered yet, and by id in case the title was changed.
    const job = jobIdOf(run.display_title ?? "");
    return {
      route: route.job(repoId, job ?? ""),
      also: [route.run(repoId, Number(run.id))],
      fact: { type: "run-ended", job, runId: Number(run.id) },
    };
  });

  on(["push"], ({ repository, ref, commits, deleted, before: head }) => {
    if (deleted && ref.startsWith("refs/heads/planloom/plan-")) {
      const branch = ref.slice("refs/heads/".length);
      return {
        route: route.repo(Number(repository.id)),
        fact: { type: "branch-deleted", repo: repository.full_name, branch, head },
      };
    }
    return (
      ref === `refs/heads/${repository.default_branch}` &&
      onDefault(repository, true, changesSettings(commits))
    );
  });

  on(
    ["push"],
    ({ repository, ref, commits, installation }) =>
      repository.name.toLowerCase() === ORGANISATION_REPO &&
      ref === `refs/heads/${repository.default_branch}` &&
      changesSettings(commits) && {
        route: route.installation(Number(installation?.id)),
        fact: { type: "organisation-settings-changed" },
      },
  );
}

function changesSettings(
  commits: Partial<Record<"added" | "modified" | "removed", string[]>>[],
): boolean {
  return commits.some(({ added = [], modified = [], removed = [] }) =>
    [added, modified, removed].flat().includes(SETTINGS_PATH),
  );
}

function onDefault(
  { id, full_name: repo }: Repository,
  pushed: boolean,
  settings: boolean,
): Routed {
  return {
    route: route.repo(Number(id)),
    fact: { type: "default-changed", repo, pushed, settings },
  };
}

function checksOn(repository: Repository, head: string): Routed {
  return {
    route: route.commit(Number(repository.id), head),
    fact: { type: "checks-changed", head },
  };
}
