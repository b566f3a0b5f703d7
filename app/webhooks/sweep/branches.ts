import { ORGANISATION_REPO, SETTINGS_PATH } from "../../../contracts/settings.ts";
import { branchRef } from "../../flow/lookup.ts";
import { digest } from "../../flow/show.ts";
import { ignoring } from "../../github/errors.ts";
import { listed } from "../../github/listings.ts";
import { readRef } from "../../github/refs.ts";
import { readTextFile } from "../../github/repos.ts";
import {
  branchDeleted,
  dequeued,
  organisationSettingsChanged,
  PLAN_BRANCHES,
  pushedToDefault,
} from "../changes.ts";
import { tell, type Look } from "./look.ts";

export async function sweepDefaultBranch(look: Look): Promise<void> {
  const { client, reads, repository, seen } = look;
  const { head: before = "", settings: known = "" } = look.last?.seen ?? {};
  // 409 says that the repository is empty.
  const commits = await reads
    .get(client, "/commits", { per_page: 1 }, listed.commits)
    .catch(ignoring(409));
  const head = commits?.[0]?.sha ?? "";
  const settings =
    head === before ? known : digest((await readTextFile(client, SETTINGS_PATH)) ?? "");
  Object.assign(seen, { head, settings });
  if (head !== before) tell(look, pushedToDefault(repository, before, head, settings !== known));
  if (holdsDefaults(look) && settings !== known)
    tell(look, organisationSettingsChanged(look.installation));
}

export function holdsDefaults({ client }: Look): boolean {
  return client.at.repo.toLowerCase() === ORGANISATION_REPO;
}

export async function sweepPlanBranches(look: Look): Promise<void> {
  const { client, reads, repository, watches, seen, last } = look;
  const watched = watches.flatMap(({ branches = [] }) => branches);
  if (watched.length === 0) return;
  const refs = await reads.get(
    client,
    `/git/matching-refs/heads/${PLAN_BRANCHES}`,
    {},
    listed.refs,
  );
  for (const { branch, tip } of watched) {
    const ref = branchRef(branch);
    const head = refs.find((one) => one.ref === ref)?.object.sha ?? (await readRef(client, ref));
    // Where it was last seen is where it was deleted, unless a child has landed since.
    const name = `branch ${branch} ${tip}`;
    if (head) seen[name] = head;
    else tell(look, branchDeleted(repository, branch, last?.seen[name] ?? tip));
  }
}

/** Tells of a pull request that two sweeps in a row find out of the queue, since a list may lag behind its return. */
export async function sweepMergeQueue(look: Look): Promise<void> {
  const { client, reads, repository, seen, last } = look;
  for (const pull of look.watches.flatMap(({ queued = [] }) => queued)) {
    const events = await reads.list(client, `/issues/${pull.number}/events`, {}, listed.events);
    const latest = events.findLast(({ event }) => /_merge_queue$|^(merged|closed)$/.test(event));
    if (latest?.event !== "removed_from_merge_queue") continue;
    const name = `dequeued ${latest.id}`;
    seen[name] = pull.queued;
    if (
      last?.seen[name] === pull.queued &&
      (await reads.get(client, `/pulls/${pull.number}`, {}, listed.pull)).state === "open"
    )
      tell(look, dequeued(repository, pull.number, "the pull request's timeline has the reason"));
  }
}
