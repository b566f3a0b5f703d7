import type { Fact, Site } from "../../flow/fact.ts";
import { required } from "../../flow/lookup.ts";
import { currentName, repoIdsOf } from "../../flow/reach/sites.ts";
import { route } from "../../flow/routes.ts";
import type { Context } from "../context.ts";

/** Hands a fact to the upkeep record of the effect's repository, once. */
export function tellUpkeep(
  { inbox, plan, slug, once }: Context,
  factAt: (site: Site) => Fact,
): Promise<void> {
  const repoId = required(repoIdsOf(plan)[slug], `the repository ${slug}`);
  return inbox.store({
    delivery: once.key,
    route: route.upkeep(repoId),
    mayStart: true,
    fact: factAt({ installation: plan.installation, repoId, repo: currentName(plan, slug) }),
  });
}
