import { isDeepStrictEqual } from "node:util";
import { amounts, dayOf } from "../flow/jobs/budget.ts";
import { admit, claimsOf, spentForDay } from "../flow/jobs/slots.ts";
import type { Plan } from "../flow/plan.ts";
import { withoutClaims } from "../flow/reach/sites.ts";
import { claimsIn, replaceClaims, updateClaim } from "../store/claims.ts";
import { addUse, useOn } from "../store/daily-use.ts";
import { addFact } from "../store/facts.ts";
import type { Peers } from "../store/peers.ts";
import type { Db } from "../store/schema.ts";
/** Records a plan's use and claims, and grants those that now fit. Returns the plans that have news. */
export async function shareSlots(
  db: Db,
  peers: Peers,
  key: string,
  before: Plan | undefined,
  after: Plan,
): Promise<string[]> {
  const { installation } = after;
  if (before && before.installation !== installation) {
    // It gives up all that it held in its old installation, and claims anew in this one.
    const emptied = withoutClaims(before);
    return [
      ...(await shareSlots(db, peers, key, before, emptied)),
      ...(await shareSlots(db, peers, key, { ...emptied, installation }, after)),
    ];
  }
  const day = dayOf(Date.now());
  const used = amounts((resource) => after.spent[resource] - (before?.spent[resource] ?? 0));
  const hasUsed = used.usd > 0 || used.minutes > 0;
  const claims = claimsOf(after);
  const hasNewClaims = !isDeepStrictEqual(claims, before ? claimsOf(before) : []);
  if (hasUsed || hasNewClaims) await peers.takeTurn(db, `slots ${installation}`);
  if (hasUsed) await addUse(db, installation, day, used);
  if (!hasNewClaims) return [];

  const stored = await claimsIn(db, installation);
  // A grant stands from the moment it is made, though its plan may not have read that fact yet.
  const granted = new Map(stored.map(({ job, reserved }) => [job, reserved]));
  const own = claims.map((claim) => ({
    ...claim,
    reserved: claim.reserved ?? granted.get(claim.job),
  }));
  await replaceClaims(db, installation, key, own);

  const all = [
    ...stored.filter(({ plan }) => plan !== key),
    ...own.map((claim) => ({ ...claim, plan: key })),
  ];
  const today = await useOn(db, installation, day);
  const admitted = admit(all, today);
  for (const claim of admitted) {
    await updateClaim(db, claim);
    await addFact(db, claim.plan, {
      type: "slot-granted",
      job: claim.job,
      reserved: claim.reserved,
    });
  }
  const capped = new Map(
    all.flatMap((claim) => {
      const resource = spentForDay(claim, today);
      return resource ? [[claim.plan, resource]] : [];
    }),
  );
  for (const [plan, resource] of capped) await addFact(db, plan, { type: "day-capped", resource });
  return [...admitted.map(({ plan }) => plan), ...capped.keys()];
}
