import { html } from "hono/html";
import { findCards, type StoredCard } from "../../store/cards.ts";
import { findEntries, type StoredEntry } from "../../store/trail.ts";
import type { EntryKind } from "../../views/trail/entry.ts";
import { onGitHub, withQuery, type Html, type Page, type Visit } from "../visit.ts";
import { icon, toneOf } from "./icons.ts";
import { filters, pager, planLink, referenceTo, rows, time } from "./parts.ts";

const MAIN: EntryKind[] = ["person", "ignored", "agent", "dropped", "plan", "job", "failure"];
const VIEWS: Record<string, { label: string; kinds: EntryKind[] }> = {
  "": { label: "Main events", kinds: MAIN },
  people: { label: "People", kinds: ["person", "ignored"] },
  agents: { label: "Stewardship", kinds: ["agent", "dropped"] },
  writes: { label: "Writes", kinds: ["write", "display"] },
  failures: { label: "Failures", kinds: ["failure"] },
  all: { label: "All", kinds: [...MAIN, "write", "display"] },
};

export async function auditPage(visit: Visit): Promise<Page> {
  return {
    title: "Audit trail",
    tab: "/audit",
    refreshSeconds: 5,
    body: html`<h1>Audit trail</h1>
      <div class="panel">${await trailView(visit)}</div>`,
  };
}

/** One page of one plan's entries, or of all that are in sight. */
export async function trailView(visit: Visit, plan?: string): Promise<Html> {
  const { sight, url } = visit;
  const size = plan ? 12 : 50;
  const asked = url.searchParams.get("show") ?? "";
  const chosen = Object.hasOwn(VIEWS, asked) ? asked : "";
  const before = /^[\da-f]+$/.exec(url.searchParams.get("before") ?? "")?.[0];
  const kinds = VIEWS[chosen]?.kinds ?? MAIN;
  const found = await findEntries(sight, { kinds, plan, before }, size + 1);
  const entries = found.slice(0, size);
  const plans = entries.map((entry) => entry.plan);
  const cards = plan ? [] : await findCards(sight, { plans }, { limit: size });
  const lines = entries.map((entry) =>
    entryRow(
      visit,
      entry,
      cards.find((card) => card.plan === entry.plan),
    ),
  );
  const anchor = plan ? "#timeline" : "";
  return html`${filters(visit, "show", VIEWS, chosen, anchor)}${rows(lines, "Nothing of this kind has happened.")}
  ${pager(
    before !== undefined && withQuery(visit, { before: 0 }) + anchor,
    found.length > size && withQuery(visit, { before: entries.at(-1)?.id }) + anchor,
  )}`;
}

function entryRow(visit: Visit, entry: StoredEntry, card: StoredCard | undefined): Html {
  const { id, kind, by = "Planloom", text, at, runUrl, evidence } = entry;
  return html`<li class="entry" id="entry-${id}">
    <span class="dot ${toneOf(kind)}">${icon(kind)}</span>
    <div>
      <p><strong>${by}</strong> ${text}</p>
      <div class="links muted">
        ${time(entry.time)}${card && planLink(visit, card, `${referenceTo(visit, card)} ${card.title}`)}
        ${at && html`<a href="${onGitHub(visit, at)}">#${at.number} on GitHub</a>`}${runUrl && html`<a href="${runUrl}">Run</a>`}
        ${
          evidence &&
          html`<details>
            <summary>Details</summary>
            <pre>${evidence}</pre>
          </details>`
        }
      </div>
    </div>
  </li>`;
}
