import { html } from "hono/html";
import { dayOf } from "../../flow/jobs/budget.ts";
import { countCards, findCards, type StoredCard } from "../../store/cards.ts";
import { spendBy } from "../../store/spend.ts";
import type { Listing } from "../../views/card.ts";
import { dollars } from "../../views/links.ts";
import { HEADLINES } from "../../views/status.ts";
import { numberIn, withQuery, type Html, type Page, type Visit } from "../visit.ts";
import { badge } from "./icons.ts";
import {
  bar,
  filters,
  needView,
  pager,
  panel,
  planLink,
  referenceTo,
  rows,
  tile,
  time,
} from "./parts.ts";

const PAGE_SIZE = 30;
const ON_OVERVIEW = 10;
const NEEDS_IN_A_LIST = 2;

const LISTS: Record<string, { label: string; listings: Listing[] }> = {
  "": { label: "All", listings: ["needs-you", "under-way", "merged", "cancelled"] },
  "needs-you": { label: "Needs you", listings: ["needs-you"] },
  "under-way": { label: "Under way", listings: ["under-way"] },
  merged: { label: "Merged", listings: ["merged"] },
  cancelled: { label: "Cancelled", listings: ["cancelled"] },
};

export async function homePage(visit: Visit): Promise<Page> {
  const { sight, viewer } = visit;
  const [counts, [today]] = await Promise.all([
    countCards(sight),
    spendBy(sight, "day", { since: dayOf(Date.now()) }),
  ]);
  const countOf = (listing: Listing): number => counts.get(listing) ?? 0;
  async function list(listing: Listing, heading: string, whenEmpty: string): Promise<Html> {
    const cards = await findCards(sight, { listings: [listing] }, { limit: ON_OVERVIEW });
    const all = html`<a href="/plans?show=${listing}">See all ${countOf(listing)}</a>`;
    const body = rows(
      cards.map((card) => planRow(visit, card)),
      whenEmpty,
    );
    return panel(listing, heading, body, countOf(listing) > cards.length ? all : "");
  }
  const idle =
    viewer.repos.size > 0
      ? `No ${countOf("needs-you") > 0 ? "other " : ""}plan is under way. Label an issue “planloom” to start one.`
      : "Planloom is not installed on any repository that you have access to.";
  return {
    title: countOf("needs-you") > 0 ? `(${countOf("needs-you")}) Overview` : "Overview",
    tab: "/",
    refreshSeconds: 3,
    body: html`<h1>Overview</h1>
      <div class="tiles">
        ${tile("Needs you", countOf("needs-you"))}${tile("Under way", countOf("under-way"))}
        ${tile("Merged", countOf("merged"))}${tile("Spent today", dollars(today?.usd ?? 0))}
      </div>
      ${await list("needs-you", "Needs you", "Nothing needs you.")}
      ${await list("under-way", "Under way", idle)}`,
  };
}

export async function plansPage(visit: Visit): Promise<Page> {
  const asked = visit.url.searchParams.get("show") ?? "";
  const chosen = Object.hasOwn(LISTS, asked) ? asked : "";
  const page = numberIn(visit, "page") ?? 1;
  const repo = numberIn(visit, "repo");
  const cards = await findCards(
    visit.sight,
    { listings: LISTS[chosen]?.listings, repo },
    { limit: PAGE_SIZE + 1, offset: (page - 1) * PAGE_SIZE },
  );
  const slug = repo && visit.viewer.repos.get(repo);
  return {
    title: "Plans",
    tab: "/plans",
    refreshSeconds: 5,
    body: html`<h1>Plans${slug && ` in ${slug}`}</h1>
      ${filters(visit, "show", LISTS, chosen)}
      <div class="panel">
        ${rows(
          cards.slice(0, PAGE_SIZE).map((card) => planRow(visit, card)),
          "There are no such plans.",
        )}
      </div>
      ${pager(page > 1 && withQuery(visit, { page: page - 1 }), cards.length > PAGE_SIZE && withQuery(visit, { page: page + 1 }))}`,
  };
}

function planRow(visit: Visit, card: StoredCard): Html {
  if (!card.summary) return html``;
  const { state, startedBy, landed, children, usd, needs } = card.summary;
  const more = needs.length - NEEDS_IN_A_LIST;
  return html`<li id="plan-${card.repo}-${card.number}">
    <div class="plan-row">
      <div>
        <h3>${planLink(visit, card)}</h3>
        <p class="muted">
          <a href="/plans?repo=${card.repo}">${referenceTo(visit, card)}</a> · ${startedBy} ·
          ${time(card.updated)}
        </p>
      </div>
      <div class="landed muted">
        ${children > 0 && html`${landed} of ${children} landed${bar(landed, children, "Children landed")}`}
      </div>
      <span class="amount">${dollars(usd)}</span>
      ${badge(state, HEADLINES[state])}
    </div>
    ${needs.slice(0, NEEDS_IN_A_LIST).map((need) => needView(visit, need))}
    ${more > 0 && html`<p class="more">${planLink(visit, card, `${more} more in this plan`)}</p>`}
  </li>`;
}
