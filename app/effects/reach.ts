import { isDeepStrictEqual } from "node:util";
import type { Plan } from "../flow/plan.ts";
import {
  currentName,
  lossOf,
  repoIdsOf,
  type Loss,
  type Whereabouts,
} from "../flow/reach/sites.ts";
import { byId, type Addressing } from "../github/by-id.ts";
import type { RepoClient } from "../github/client.ts";
import { ignoring, isRefusal, NotYet } from "../github/errors.ts";
import { reposById, type KnownRepo } from "../store/repos.ts";
import type { Db } from "../store/schema.ts";
import type { Services } from "./context.ts";

/** Thrown in place of a request to a repository in which the App cannot work. */
export class OutOfReach extends Error {}

export async function whereaboutsOf(db: Db, plan: Plan): Promise<Whereabouts> {
  const ids = repoIdsOf(plan);
  const rows = new Map((await reposById(db, Object.values(ids))).map((row) => [row.id, row]));
  const { installation } = rows.get(plan.request.repoId) ?? plan;
  const lossIn = (row: KnownRepo): Loss | undefined => {
    if (row.state !== "active") return row.state;
    return row.installation === installation ? undefined : "apart";
  };
  const sites = Object.entries(ids).map(([name, id]) => {
    const row = rows.get(id);
    return [name, { id, slug: row?.slug ?? name, loss: row && lossIn(row) }] as const;
  });
  return { installation, sites: Object.fromEntries(sites) };
}

export function addressingFor({ sites = {} }: Whereabouts): Addressing {
  return { ids: new Map(Object.values(sites).map(({ slug, id }) => [slug, id])) };
}

/**
 * Does `work` in one of a plan's repositories, wherever that is now. A lost repository answers as a
 * missing branch or run does, and its webhook may be lost too, so no refusal is believed unchecked.
 */
export async function withinReach<Result>(
  { db, github, syncRepos }: Services,
  stored: Plan,
  repo: string,
  work: (client: RepoClient, plan: Plan) => Promise<Result>,
): Promise<Result> {
  const now = await whereaboutsOf(db, stored);
  if (lossOf(now, repo)) throw new OutOfReach();
  const client = await github.repo(now.installation, currentName(now, repo));
  const how = addressingFor(now);

  async function requireUnchanged(): Promise<void> {
    await syncRepos();
    const after = await whereaboutsOf(db, stored);
    if (lossOf(after, repo)) throw new OutOfReach();
    if (!isDeepStrictEqual(after, now)) throw new NotYet("A repository has moved.");
  }

  const result = await byId(how, () => work(client, { ...stored, ...now })).catch(
    async (error: unknown) => {
      if (how.refused || isRefusal(error)) await requireUnchanged();
      throw error;
    },
  );
  if (how.refused && !(await byId(addressingFor(now), () => isInPlace(client))))
    await requireUnchanged();
  return result;
}

async function isInPlace({ octokit, at }: RepoClient): Promise<boolean> {
  const response = await octokit.rest.repos.get(at).catch(ignoring(401, 403, 404));
  return response?.data.full_name === `${at.owner}/${at.repo}` && !response.data.archived;
}
