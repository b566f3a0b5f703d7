import type { RepoClient } from "../github/client.ts";
import {
  protectionObstacles,
  readProtections,
  rulesetObstacles,
  type Obstacle,
} from "../github/obstacles.ts";
import { fault, orWell, warning, type Verdict } from "./finding.ts";

type Act = Obstacle["blocks"][number];

/** For each kind of branch, what no plan can do without, and what the App does only at times. */
const BRANCHES: Record<string, { needs: Act[]; wants: Act[] }> = {
  "planloom/plan-*": { needs: ["create", "merge"], wants: ["push", "delete"] },
  "planloom/child-*": { needs: ["create", "push"], wants: ["delete"] },
  "planloom/action": { needs: ["create", "push"], wants: [] },
  "planloom/setup": { needs: ["create"], wants: [] },
  "planloom/upgrade-*": { needs: ["create"], wants: [] },
};

const VERBS: Record<Act, string> = {
  create: "create",
  push: "commit to",
  merge: "merge into",
  delete: "delete",
};

export async function checkRules(client: RepoClient): Promise<Verdict[]> {
  const protections = await readProtections(client);
  const found = await Promise.all(
    Object.entries(BRANCHES).map(async ([kind, { needs, wants }]) => {
      const branch = kind.replace("*", "1");
      const obstacles = [
        ...(await rulesetObstacles(client, branch)),
        ...protectionObstacles(protections, branch),
      ];
      return obstacles.map(({ blocks, demand, source }) => {
        const act = [...needs, ...wants].find((one) => blocks.includes(one));
        return (
          act &&
          (needs.includes(act) ? fault : warning)(
            `The App cannot ${VERBS[act]} ${kind}: ${source} ${demand}.`,
            `Have that rule leave out ${kind}, or let the App bypass it.`,
          )
        );
      });
    }),
  );
  return orWell(found.flat(), "No rule blocks Planloom's branches.");
}
