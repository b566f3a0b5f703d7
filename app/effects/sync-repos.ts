import { createHash } from "node:crypto";
import { isDeepStrictEqual } from "node:util";
import { route } from "../flow/routes.ts";
import { hasStatus } from "../github/errors.ts";
import { listRepos } from "../github/installations.ts";
import { addFact } from "../store/facts.ts";
import { plansOn } from "../store/plans.ts";
import { addRepo, allRepos, replaceRepo, reposById, type RepoRow } from "../store/repos.ts";
import type { Db } from "../store/schema.ts";
import type { Services, ShippedAction } from "./context.ts";

/** Called with the key of each plan that has a new fact. */
type Wake = (plan: string) => void;

const builds = new WeakMap<object, string>();

/**
 * Brings the `repos` table in line with GitHub, and tells the plans that a change concerns. What
 * people did in a new repository counts from `newSince`.
 */
export async function syncRepos(services: Services, wake: Wake, newSince: number): Promise<void> {
  const { db, github } = services;
  // Read first, so that a row that changes during the listing is not overwritten with older news.
  const known = new Map((await allRepos(db)).map((row) => [row.id, row]));
  const [installations, action] = await Promise.all([
    github.installations(),
    buildOf(services.action),
  ]);
  const rows = new Map<number, RepoRow>();
  const unlisted = new Set<number>();
  const failures: unknown[] = [];
  for (const { id: installation, selected } of installations.filter((one) => !one.suspended)) {
    const listed = await listRepos(github, installation).catch((error: unknown) => {
      // One installation's trouble must not hide what has happened to the others.
      unlisted.add(installation);
      if (!hasStatus(error, 404)) failures.push(error);
      return [];
    });
    for (const { id, slug, archived } of listed) {
      const since = known.get(id)?.since ?? newSince;
      const state = archived ? "archived" : "active";
      rows.set(id, { id, installation, slug, state, since, invited: Number(selected), action });
    }
  }
  for (const row of known.values()) {
    if (rows.has(row.id) || row.state === "deleted" || unlisted.has(row.installation)) continue;
    const suspended = installations.some((one) => one.id === row.installation && one.suspended);
    rows.set(row.id, {
      ...row,
      state: suspended && row.state !== "removed" ? "suspended" : "removed",
    });
  }
  const changes = [...rows.values()].map((after) => ({ before: known.get(after.id), after }));
  const stored = await store(db, changes, wake);
  if (failures.length > 0) throw failures[0];
  if (!stored) await syncRepos(services, wake, newSince);
}

/** Only its webhook tells a deleted repository from one that is out of reach. */
export async function markDeleted(db: Db, id: number, wake: Wake): Promise<void> {
  const changes = (await reposById(db, [id])).map((before): Change => ({
    before,
    after: { ...before, state: "deleted" },
  }));
  if (!(await store(db, changes, wake))) await markDeleted(db, id, wake);
}

interface Change {
  before: RepoRow | undefined;
  after: RepoRow;
}

/** Returns false if somebody else changed one of the rows first. */
async function store(db: Db, all: readonly Change[], wake: Wake): Promise<boolean> {
  const changes = all.filter(
    ({ before, after }) => !isDeepStrictEqual(before && { ...before }, after),
  );
  if (changes.length === 0) return true;
  const told = new Set<string>();
  let whole = true;
  await db.transaction().execute(async (tx) => {
    for (const { before, after } of changes) {
      if (await (before ? replaceRepo(tx, before, after) : addRepo(tx, after)))
        for (const plan of await announce(tx, { before, after })) told.add(plan);
      else whole = false;
    }
  });
  told.forEach((plan) => wake(plan));
  return whole;
}

async function announce(db: Db, { before, after }: Change): Promise<string[]> {
  const { id: repoId, installation, slug: repo, state, invited, action } = after;
  const stayed = before?.state === state && before.installation === installation;
  const plans = stayed && before.slug === repo ? [] : await plansOn(db, [route.reach(repoId)]);
  for (const plan of plans) await addFact(db, plan, { type: "repos-changed" });
  if (state !== "active" || (stayed && before.action === action && before.invited >= invited))
    return plans;
  const upkeep = route.upkeep(repoId);
  await addFact(db, upkeep, {
    type: "repo-seen",
    installation,
    repoId,
    repo,
    invited: invited > 0,
  });
  return [...plans, upkeep];
}

async function buildOf(action: ShippedAction): Promise<string> {
  if ("uses" in action) return action.uses;
  const known = builds.get(action.files);
  if (known) return known;
  const hash = createHash("sha256");
  const files = Object.entries(await action.files()).toSorted(([a], [b]) => (a < b ? -1 : 1));
  for (const [name, bytes] of files) hash.update(`${name} ${bytes.length} `).update(bytes);
  const build = hash.digest("hex");
  builds.set(action.files, build);
  return build;
}
