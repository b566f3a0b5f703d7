import { roles } from "../../contracts/roles/index.ts";
import type { Decision } from "../flow/decide.ts";
import type { Fact, Origin } from "../flow/fact.ts";
import { dayOf, type Amounts } from "../flow/jobs/budget.ts";
import type { Plan } from "../flow/plan.ts";
import { isSpent } from "../flow/recovery/hearing.ts";
import { saveCard } from "../store/cards.ts";
import type { Db } from "../store/schema.ts";
import { addSpend } from "../store/spend.ts";
import { addEntries } from "../store/trail.ts";
import { cardOf } from "../views/card.ts";
import { changesIn, deedIn, usageIn } from "../views/trail/decisions.ts";
import type { Entry } from "../views/trail/entry.ts";

/** Collects what a batch of facts did to one plan, for its card, its trail and its spend. */
export class Journal {
  readonly #entries: Entry[] = [];
  readonly #charges: (Amounts & { role: string })[] = [];
  /** Where somebody was ignored, which may be an issue that has no plan. */
  #origin: Origin | undefined;

  ignored(fact: Fact, why: string): undefined {
    const deed = deedIn(fact);
    if (deed)
      this.#entries.push({
        ...deed,
        kind: "ignored",
        text: `${deed.text}, which was ignored: ${why}`,
      });
    if ("request" in fact) this.#origin = fact;
  }

  decided(fact: Fact, before: Plan | undefined, { plan: after, entries = [] }: Decision): void {
    // The sweep finds each label again, after its webhook.
    if (before && fact.type === "labelled" && isSpent(before, fact)) return;
    const facts = [fact, ...(("unshelved" in fact && fact.unshelved) || [])];
    if (after) this.#entries.push(...facts.flatMap((one) => deedIn(one) ?? []));
    const isSame = before && before.id === after?.id;
    this.#entries.push(...(isSame ? changesIn(before, fact, after) : []), ...entries);
    if (!isSame) return;

    let usd = after.spent.usd - before.spent.usd;
    const minutes = after.spent.minutes - before.spent.minutes;
    if (usd <= 0 && minutes <= 0) return;
    const byRole = new Map<string, number>();
    for (const run of usageIn(before, fact)?.roles ?? []) {
      if (!roles.some(({ name }) => name === run.role)) continue;
      byRole.set(run.role, (byRole.get(run.role) ?? 0) + run.usd);
      usd -= run.usd;
    }
    for (const [role, used] of byRole) this.#charges.push({ role, usd: used, minutes: 0 });
    // No role has the runner's time, or the reservation of a run that left no account.
    this.#charges.push({ role: "", usd: usd > 1e-9 ? usd : 0, minutes });
  }

  async save(db: Db, key: string, plan: Plan | undefined): Promise<void> {
    const about = plan ?? this.#origin;
    if (!about) return;
    const { repoId: repo, number, title } = about.request;
    await saveCard(
      db,
      { plan: key, installation: about.installation, repo, number },
      Object.values(plan?.repos ?? {}).map(({ id }) => id),
      plan ? cardOf(plan) : { title },
    );
    await addEntries(db, key, this.#entries);
    const day = dayOf(Date.now());
    for (const charge of this.#charges) await addSpend(db, { plan: key, day, ...charge });
  }
}
