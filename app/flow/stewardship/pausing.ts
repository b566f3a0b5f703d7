import { type StewardshipRole, stewardshipRole } from "../../../contracts/stewardship.ts";
import type { Upkeep } from "../upkeep/upkeep.ts";
import { deskOf } from "./desk.ts";

const REJECTIONS_IN_A_ROW = 3;

/** Only a writer lifts it. The pinned issue is told once. */
export function pauseRole(upkeep: Upkeep, role: StewardshipRole, why: string): void {
  deskOf(upkeep).paused[role] ??= { why };
}

export function pausedRoles(upkeep: Upkeep | undefined): StewardshipRole[] {
  return stewardshipRole.options.filter((role) => upkeep?.desk?.paused[role]);
}

export function noteAccepted(upkeep: Upkeep, role: StewardshipRole): void {
  delete upkeep.desk?.rejections[role];
}

export function noteRejected(upkeep: Upkeep, role: StewardshipRole, why: string): void {
  const { rejections } = deskOf(upkeep);
  const inARow = (rejections[role] = (rejections[role] ?? 0) + 1);
  if (inARow >= REJECTIONS_IN_A_ROW)
    pauseRole(upkeep, role, `Its last ${inARow} results were rejected. The latest: ${why}`);
}
