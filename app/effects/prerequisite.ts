import { awaitedBy, ownerOf } from "../flow/building/prerequisites.ts";
import type { EffectResult } from "../flow/effect.ts";
import { repoOf, workAt } from "../flow/lookup.ts";
import type { Plan } from "../flow/plan.ts";
import { nameIn } from "../flow/reach/sites.ts";
import { closingPulls, linkBlocker, readIssue } from "../github/issues.ts";
import { inspectPull } from "../github/pulls.ts";
import { contains } from "../github/refs.ts";
import { loadPlansAt } from "../store/plans.ts";
import type { Db } from "../store/schema.ts";
import type { Context, Handler } from "./context.ts";

type Finding = Omit<EffectResult<"check-prerequisite">, "number">;

/** Finds whether an issue's code has reached the default branch, and whether it ever can. */
export const checkPrerequisite: Handler<"check-prerequisite"> = async (
  context,
  { number, blocked, link },
) => {
  const { db, client, plan, slug } = context;
  const issue = await readIssue(client, number);
  if (!issue) return { number, state: "refused", reason: "there is no such issue" };

  // Each wait is stored before it is checked, so of two that close a cycle at least one sees the other.
  const owner = await loadOwner(db, repoOf(plan, { repo: slug }).id, number);
  if (owner && (await wouldDeadlock(db, plan, owner))) return { number, state: "refused" };
  const finding = owner
    ? await throughPlan(context, owner, number)
    : await onItsOwn(context, number, issue);
  if (link && blocked && finding.state === "waiting" && !issue.isPull)
    await linkBlocker(client, blocked, issue.id, true);
  return { number, ...finding };
};

async function loadOwner(db: Db, repoId: number, number: number): Promise<Plan | undefined> {
  return ownerOf(await loadPlansAt(db, repoId, number), repoId, number);
}

/** Code arrives when its plan is merged whole, so it is plans, not children, that can deadlock. */
async function wouldDeadlock(db: Db, waiting: Plan, awaited: Plan): Promise<boolean> {
  // A map's iterator also visits what is added on the way, and each key once.
  const reached = new Map([[awaited.id, awaitedBy(awaited)]]);
  for (const waits of reached.values())
    for (const { repoId, number } of waits) {
      const owner = await loadOwner(db, repoId, number);
      if (owner) reached.set(owner.id, awaitedBy(owner));
    }
  return reached.has(waiting.id);
}

async function throughPlan(context: Context, owner: Plan, number: number): Promise<Finding> {
  const slug = nameIn(owner, repoOf(context.plan, { repo: context.slug }).id) ?? "";
  const work = workAt(owner, { repo: slug, number });
  if (work?.end === "cancelled") return { state: "refused", reason: "it was cancelled" };
  const pull = (owner.planPulls.findLast(({ repo }) => repo === slug) ?? work)?.pull;
  const request = owner.request.repo === slug ? owner.request.number : undefined;
  const merged = owner.merged || (pull && (await isOnDefault(context, pull.number)));
  return { state: merged ? "merged" : "waiting", request };
}

async function onItsOwn(
  context: Context,
  number: number,
  issue: NonNullable<Awaited<ReturnType<typeof readIssue>>>,
): Promise<Finding> {
  if (issue.open) return { state: "waiting" };
  if (issue.isPull && !issue.merged)
    return { state: "refused", reason: "it was closed without being merged" };
  if (issue.abandoned) return { state: "refused", reason: "it was closed as not planned" };
  // An issue closed by hand while its fix is still in review, or on another branch, is not done yet.
  const pulls = issue.isPull ? [number] : await closingPulls(context.client, number);
  const arrived = await Promise.all(pulls.map((pull) => isOnDefault(context, pull)));
  return { state: arrived.every(Boolean) ? "merged" : "waiting" };
}

async function isOnDefault({ client, plan, slug }: Context, number: number): Promise<boolean> {
  const { mergedAs } = await inspectPull(client, number);
  return (
    mergedAs !== undefined && contains(client, repoOf(plan, { repo: slug }).defaultBranch, mergedAs)
  );
}
