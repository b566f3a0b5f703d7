import { route } from "../../flow/routes.ts";
import { pausedRoles } from "../../flow/stewardship/pausing.ts";
import { loadPlan } from "../../store/plans.ts";
import type { Handlers } from "../context.ts";

export const deskHandlers: Handlers<"read-paused"> = {
  "read-paused": async ({ db, plan }) => ({
    paused: pausedRoles((await loadPlan(db, route.upkeep(plan.request.repoId)))?.upkeep),
  }),
};
