import { route } from "../flow/routes.ts";
import type { Handlers } from "./context.ts";
import { tellUpkeep } from "./upkeep/tell.ts";

/** Between a plan and its repository's upkeep record. All go through the store alone. */
export const signalHandlers: Handlers<"signal" | "direct" | "pass-pause"> = {
  signal: (context, told) =>
    tellUpkeep(context, (site) => ({ type: "signalled", ...site, ...told })),

  direct: ({ inbox, plan, once }, { to, acts }) =>
    inbox.store({
      delivery: once.key,
      route: route.issue(plan.request.repoId, to),
      // A plan that has ended has no routes, and must still say that it dropped them.
      mayStart: true,
      fact: { type: "directed", acts },
    }),

  "pass-pause": ({ inbox, plan: { request }, once }, { role }) =>
    inbox.store({
      delivery: once.key,
      route: route.repo(request.repoId),
      fact: { type: "role-paused", repoId: request.repoId, role },
    }),
};
