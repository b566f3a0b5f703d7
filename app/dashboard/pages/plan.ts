import { html } from "hono/html";
import { count } from "../../../contracts/text.ts";
import { inMergeOrder } from "../../flow/integration/merge-order.ts";
import { itemsOf, liveChildren } from "../../flow/lookup.ts";
import { statisticsOf } from "../../flow/memory/statistics.ts";
import type { Plan } from "../../flow/plan.ts";
import { currentName } from "../../flow/reach/sites.ts";
import { route } from "../../flow/routes.ts";
import type { Work } from "../../flow/work-state.ts";
import { findCards } from "../../store/cards.ts";
import { loadPlan } from "../../store/plans.ts";
import { spendBy } from "../../store/spend.ts";
import { dollars, reference } from "../../views/links.ts";
import { delayView } from "../../views/messages.ts";
import { placeOf, type Need } from "../../views/needs.ts";
import { workState } from "../../views/states.ts";
import { findingsByWeight, rateNote, successRate, timeTaken } from "../../views/statistics.ts";
import { details, HEADLINES, PAUSED_NOTE, STATE_WORDS } from "../../views/status.ts";
import { stopDetail } from "../../views/stops.ts";
import { onGitHub, type Html, type Page, type Visit } from "../visit.ts";
import { trailView } from "./audit.ts";
import { graphView } from "./graph.ts";
import { badge } from "./icons.ts";
import { markdown } from "./markdown.ts";
import { outOf, needView, panel, referenceTo, roleShares, rows, tile } from "./parts.ts";

export async function planPage(visit: Visit): Promise<Page | undefined> {
  const { sight, params } = visit;
  const key = route.issue(Number(params["repo"]), Number(params["number"]));
  // The plan is read first, so that it cannot have gained a repository since its card was checked.
  const plan = await loadPlan(sight.db, key);
  const [card] = await findCards(sight, { plans: [key] }, { limit: 1 });
  if (!plan || !card?.summary) return undefined;

  const { title, caps } = card;
  const { state, landed, needs } = card.summary;
  const { spent, planning } = plan;
  const children = liveChildren(plan);
  const works = [...plan.children, ...inMergeOrder(plan)];
  const notes = plan.end ? [] : [plan.paused && PAUSED_NOTE, plan.delay && delayView(plan.delay)];
  const running = itemsOf(plan).filter(({ job }) => job?.state === "running").length;
  return {
    title,
    tab: "/plans",
    refreshSeconds: plan.end ? 30 : 2,
    body: html`<div class="heading" id="heading">
        <div>
          <p class="muted">
            <a href="${onGitHub(visit, placeOf(plan, planning))}">${referenceTo(visit, card)}</a> ·
            started by ${plan.startedBy}
          </p>
          <h1>${title}</h1>
        </div>
        ${badge(state, HEADLINES[state])}
      </div>
      ${notes.map((note) => note && html`<div class="need">${markdown(note)}</div>`)}
      ${needs.length > 0 && html`<section id="needs" aria-label="Needs you">${needs.map((need) => needView(visit, need, evidence(plan, need)))}</section>`}
      <div class="tiles" id="figures">
        ${tile(
          "Landed",
          landed,
          outOf(landed, children.length, (all) => count(all, "child", "children")),
        )}
        ${tile("Spent", dollars(spent.usd), outOf(spent.usd, caps?.plan.usd, dollars))}
        ${tile("Runner minutes", Math.ceil(spent.minutes), outOf(spent.minutes, caps?.plan.minutes, String))}
        ${tile("Jobs", spent.jobs, html`<span class="muted">${running} running</span>`)}
        ${children.length > 0 && statisticsTiles(plan)}
      </div>
      ${children.length > 0 && panel("graph", "Graph", html`${planning.rationale && html`<p class="lead muted">${planning.rationale}</p>`}${graphView(children)}`)}
      <div class="columns" id="details">
        <div>
          ${panel(
            "work",
            "Work",
            rows(
              works.map((work) => workRow(visit, plan, work)),
              "Nothing has been planned.",
            ),
          )}
          ${panel("roles", "Spend by role", roleShares(await spendBy(sight, "role", { plan: key })))}
        </div>
        ${panel("timeline", "Timeline", await trailView(visit, key))}
      </div>`,
  };
}

function statisticsTiles(plan: Plan): Html {
  const figures = statisticsOf(plan);
  const note = (text: string): Html => html`<span class="muted">${text}</span>`;
  return html`${tile("Time", timeTaken(figures), note("to the end of its latest job"))}
  ${tile("Refer-backs", figures.referBacks)}
  ${tile("People's findings", figures.findings.length, note(findingsByWeight(figures)))}
  ${tile("Success rate", successRate(figures), note(rateNote(figures)))}`;
}

function evidence(plan: Plan, need: Need): Html | false {
  const stop = itemsOf(plan).find(({ id }) => id === need.item)?.stop;
  const detail = stop && stopDetail(stop);
  if (!detail) return false;
  return stop.cause === "question"
    ? html`<div class="detail">${markdown(detail)}</div>`
    : html`<details>
        <summary>Details</summary>
        <div class="detail">${markdown(detail)}</div>
      </details>`;
}

function workRow(visit: Visit, plan: Plan, work: Work): Html {
  const { pull, lastRunUrl } = work;
  const repo = currentName(plan, work.repo);
  const state = workState(work);
  const link = (name: string, number: number | undefined): Html | false =>
    number !== undefined &&
    html`<a href="${onGitHub(visit, { repo, number })}"
      >${name} ${reference(plan, work.repo, number, plan.request.repo)}</a
    >`;
  const title = work.kind === "child" || work.guest ? work.title : `Plan PR in ${repo}`;
  return html`<li class="work" id="work-${work.id}" tabindex="-1">
    <div>
      <h3>${title}</h3>
      <div class="muted">${markdown(details(plan, work).join(" · "))}</div>
      <p class="links">
        ${work.kind === "child" && link("Issue", work.issue?.number)}${link("PR", pull?.number)}${lastRunUrl && html`<a href="${lastRunUrl}">Last run</a>`}
      </p>
    </div>
    ${badge(state, STATE_WORDS[state])}
  </li>`;
}
