import { AsyncLocalStorage } from "node:async_hooks";
import type { ProbotOctokit } from "probot";
import * as z from "zod";
import { isRefusal, NotYet } from "./errors.ts";

export interface Addressing {
  /** By the names in the clients' `at`. */
  ids: ReadonlyMap<string, number>;
  /** Set here: whether GitHub refused the latest request, even if its caller took that for an answer. */
  refused?: boolean;
}

type Options = { url: string } & Record<string, unknown>;

const NAMED = "/repos/{owner}/{repo}";
const QUERIED = /\brepository\(owner: \$owner, name: \$repo\) \{/;
const named = z.object({ owner: z.string(), repo: z.string() });
const answered = z.object({ data: z.object({ repository: z.object({ databaseId: z.number() }) }) });
const addressing = new AsyncLocalStorage<Addressing>();

/** Sends the requests that `work` makes to repositories by id, whoever has their names by now. */
export function byId<Result>(how: Addressing, work: () => Promise<Result>): Promise<Result> {
  return addressing.run(how, work);
}

export function addressById(octokit: ProbotOctokit): ProbotOctokit {
  octokit.hook.wrap("request", async (request, options) => {
    const how = addressing.getStore();
    if (!how) return request(options);
    const isQuery = options.url === "/graphql";
    const expected = isQuery ? idFor(how, options["variables"]) : undefined;
    // Mutations name their subjects by id already. A query says which repository answered it.
    if (expected) options["query"] = String(options["query"]).replace(QUERIED, "$& databaseId");
    if (!isQuery) readdress(how, options);
    try {
      const response = await request(options);
      const found = expected && answered.safeParse(response.data).data?.data.repository.databaseId;
      if (found && found !== expected)
        throw new NameTaken("Another repository has taken this one's name.");
      how.refused = isQuery && isRefusal(response.data);
      return response;
    } catch (error) {
      how.refused = error instanceof NameTaken || isRefusal(error);
      throw error;
    }
  });
  return octokit;
}

class NameTaken extends NotYet {}

/** `/repositories/{id}` has every route of a repository: it is where GitHub redirects an old name. */
function readdress(how: Addressing, options: Options): void {
  // Pagination has filled in the template already.
  const [, path = NAMED, owner, repo] =
    /^\w+:.*?(\/repos\/([^/]+)\/([^/?]+))/.exec(options.url) ?? [];
  const id = idFor(how, owner ? { owner, repo } : options);
  if (id === undefined || !options.url.includes(path)) return;
  options.url = options.url.replace(path, `/repositories/${id}`);
  delete options["owner"];
  delete options["repo"];
}

function idFor({ ids }: Addressing, parameters: unknown): number | undefined {
  const at = named.safeParse(parameters).data;
  return at && ids.get(`${at.owner}/${at.repo}`);
}
