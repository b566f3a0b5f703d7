import { timestamp } from "../hub.ts";
import { checkRunJson } from "../json/checks.ts";
import type { CheckRun } from "../model.ts";
import { refuseIf } from "../refusal.ts";
import type { Scene } from "./issues.ts";
import { canWrite } from "./repos.ts";

type NewCheckRun = Pick<CheckRun, "app" | "name" | "head"> & Partial<CheckRun>;

export async function addCheckRun(
  scene: Scene,
  { conclusion, ...fields }: NewCheckRun,
): Promise<CheckRun> {
  const { hub, repo } = scene;
  const sibling = repo.checkRuns.find(
    ({ app, head }) => app === fields.app && head === fields.head,
  );
  const check: CheckRun = {
    id: hub.nextId(),
    suiteId: sibling?.suiteId ?? hub.nextId(),
    status: "queued",
    conclusion: null,
    externalId: "",
    output: {},
    annotations: [],
    actions: [],
    createdAt: timestamp(),
    ...fields,
  };
  repo.checkRuns.push(check);
  if (conclusion) Object.assign(check, { status: "completed", conclusion });
  await announceCheck(scene, check, "created");
  if (conclusion) await announceCheck(scene, check, "completed");
  return check;
}

export function completeCheckRun(scene: Scene, check: CheckRun, conclusion: string): Promise<void> {
  Object.assign(check, { status: "completed", conclusion, completedAt: timestamp() });
  return announceCheck(scene, check, "completed");
}

/** Presses one of a check's own buttons or, with no `identifier`, its Re-run. */
export async function pressButton(
  { hub, repo, by }: Scene,
  check: CheckRun,
  identifier?: string,
): Promise<void> {
  refuseIf(!canWrite(repo, by), "Must have push access to repository", 403);
  refuseIf(check.status !== "completed", "A check run has no buttons until it is completed");
  refuseIf(
    identifier !== undefined && !check.actions.some((one) => one.identifier === identifier),
    "The check run has no such button",
  );
  const pressed =
    identifier === undefined
      ? { action: "rerequested" }
      : { action: "requested_action", requested_action: { identifier } };
  const payload = { ...pressed, check_run: checkRunJson(hub, repo, check) };
  await hub.emit("check_run", repo, by, payload, check.app);
}

function announceCheck({ hub, repo, by }: Scene, check: CheckRun, action: string): Promise<void> {
  return hub.emit("check_run", repo, by, { action, check_run: checkRunJson(hub, repo, check) });
}
