import { blobId } from "../../contracts/change.ts";
import type { RepoClient } from "../github/client.ts";
import { createCommit, newFiles } from "../github/commits.ts";
import { moveRefs, readRef } from "../github/refs.ts";
import { readSnapshot } from "../github/trees.ts";
import type { ActionSource } from "../views/workflow.ts";
import type { ShippedAction } from "./context.ts";

export const ACTION_REF = "refs/heads/planloom/action";

/**
 * Makes this build of the Action available to a repository's workflow. Each build is a commit on
 * an orphan branch, after the builds before it, so that no pinned commit is ever lost.
 */
export async function publishAction(
  client: RepoClient,
  repositoryId: string,
  action: ShippedAction,
): Promise<ActionSource> {
  if ("uses" in action) return action;
  const contents = await action.files();
  const head = await readRef(client, ACTION_REF);
  if (head && (await holdsBuild(client, head, contents))) return { commit: head };
  const message = "Publish the Planloom Action";
  const commit = await createCommit(client, {
    message,
    parents: head ? [head] : [],
    files: newFiles(contents),
  });
  const moved = await moveRefs(client, repositoryId, { ref: ACTION_REF, from: head, to: commit });
  return moved ? { commit } : publishAction(client, repositoryId, action);
}

export async function holdsBuild(
  client: RepoClient,
  commit: string,
  contents: Record<string, Buffer>,
): Promise<boolean> {
  const { entries } = await readSnapshot(client, commit, []);
  const names = Object.entries(contents);
  return (
    entries.size === names.length &&
    names.every(([name, bytes]) => entries.get(name)?.sha === blobId(bytes))
  );
}
