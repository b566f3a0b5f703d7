import { html } from "hono/html";
import { DAY_MS, dayOf } from "../../flow/jobs/budget.ts";
import { findCards } from "../../store/cards.ts";
import { spendBy, type Total } from "../../store/spend.ts";
import { dollars } from "../../views/links.ts";
import type { Html, Page, Visit } from "../visit.ts";
import { outOf, panel, planLink, roleShares, rows, share, tile } from "./parts.ts";

const DAYS = 30;
const MOST_ROWS = 15;
const NOTHING = "Nothing has been spent.";

export async function spendPage(visit: Visit): Promise<Page> {
  const { sight, viewer } = visit;
  const today = dayOf(Date.now());
  const since = today - DAYS + 1;
  const [days, roles, repos, plans, installations] = await Promise.all([
    spendBy(sight, "day", { since }),
    spendBy(sight, "role", { since }),
    spendBy(sight, "repo", { since, limit: MOST_ROWS }),
    spendBy(sight, "plan", { since, limit: MOST_ROWS }),
    spendBy(sight, "installation", { since: today }),
  ]);
  const cards = await findCards(
    sight,
    { plans: plans.map(({ key }) => key) },
    { limit: MOST_ROWS },
  );
  const planShares = plans.flatMap(({ key }) => {
    const card = cards.find(({ plan }) => plan === key);
    return card?.summary
      ? [share(planLink(visit, card), card.summary.usd, 0, card.caps?.plan.usd)]
      : [];
  });
  const repoShares = repos.map(({ key, usd }) =>
    share(
      html`<a href="/plans?repo=${key}">${viewer.repos.get(Number(key))}</a>`,
      usd,
      repos[0]?.usd ?? 0,
    ),
  );
  const sum = (of: "usd" | "minutes"): number => days.reduce((all, day) => all + day[of], 0);
  return {
    title: "Spend",
    tab: "/spend",
    refreshSeconds: 30,
    body: html`<h1>Spend</h1>
      <p class="muted">
        Only plans that you can see are counted. A daily cap is shared by the whole installation,
        and its day is UTC's.
      </p>
      <div class="tiles">
        ${await Promise.all(installations.map((total) => todayTiles(visit, total)))}
        ${tile(`Last ${DAYS} days`, dollars(sum("usd")))}${tile(`Runner minutes, ${DAYS} days`, Math.ceil(sum("minutes")))}
      </div>
      ${panel("days", "By day", chart(days, since), days[0] && `Highest: ${dollars(days[0].usd)}`)}
      <div class="columns">
        <div>
          ${panel("repos", "By repository", rows(repoShares, NOTHING), `${DAYS} days, highest first`)}
          ${panel("roles", "By role", roleShares(roles), `${DAYS} days`)}
        </div>
        ${panel("plans", "By plan", rows(planShares, NOTHING), "Whole cost, against its cap")}
      </div>`,
  };
}

/** The caps are those that the installation's latest plan has read. */
async function todayTiles({ sight, viewer }: Visit, { key, usd, minutes }: Total): Promise<Html> {
  const cards = await findCards(sight, { installation: Number(key) }, { limit: MOST_ROWS });
  const caps = cards.find((card) => card.caps)?.caps?.day;
  const owner = viewer.repos.get(cards[0]?.repo ?? 0)?.split("/")[0];
  return html`${tile(`Today in ${owner}`, dollars(usd), outOf(usd, caps?.usd, dollars))}
  ${tile(`Minutes today in ${owner}`, Math.ceil(minutes), outOf(minutes, caps?.minutes, String))}`;
}

function chart(totals: readonly Total[], since: number): Html {
  const most = totals[0]?.usd || 1;
  const days = Array.from({ length: DAYS }, (_, at) => ({
    date: new Date((since + at) * DAY_MS).toISOString().slice(0, 10),
    usd: totals.find(({ key }) => Number(key) === since + at)?.usd ?? 0,
  }));
  const columns = days.map(({ date, usd }, at) => {
    const height = (100 * usd) / most;
    return html`<rect x="${at + 0.12}" y="${100 - height}" width="0.76" height="${height}"
      ><title>${date}: ${dollars(usd)}</title></rect
    >`;
  });
  const paid = days.filter(({ usd }) => usd > 0).toReversed();
  return html`<div class="chart">
    <svg viewBox="0 0 ${DAYS} 100" preserveAspectRatio="none" aria-hidden="true">${columns}</svg>
    <p class="muted"><span>${days[0]?.date}</span><span>Today</span></p>
    <details>
      <summary>Each day's figure</summary>
      ${rows(
        paid.map(({ date, usd }) => share(date, usd, most)),
        NOTHING,
      )}
    </details>
  </div>`;
}
