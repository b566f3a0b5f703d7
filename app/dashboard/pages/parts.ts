import { html } from "hono/html";
import type { StoredCard } from "../../store/cards.ts";
import type { Total } from "../../store/spend.ts";
import { dollars } from "../../views/links.ts";
import type { Need } from "../../views/needs.ts";
import { onGitHub, withQuery, type Html, type Visit } from "../visit.ts";
import { markdown } from "./markdown.ts";

export function panel(
  id: string,
  heading: string,
  body: Html | Html[],
  aside?: Html | string,
): Html {
  return html`<section class="panel" id="${id}" aria-labelledby="${id}-heading">
    <header>
      <h2 id="${id}-heading">${heading}</h2>
      <span class="muted">${aside}</span>
    </header>
    ${body}
  </section>`;
}

export function rows(items: readonly Html[], whenEmpty: string): Html {
  return items.length > 0
    ? html`<ul class="rows">
        ${items}
      </ul>`
    : html`<p class="empty">${whenEmpty}</p>`;
}

export function tile(label: string, value: string | number, note?: Html | string): Html {
  return html`<div class="tile">
    <span class="muted">${label}</span><strong>${value}</strong>${note}
  </div>`;
}

export function bar(value: number, most: number, label: string): Html {
  return html`<progress value="${value}" max="${most || 1}" aria-label="${label}"></progress>`;
}

export function outOf(
  used: number,
  most: number | undefined,
  words: (most: number) => string,
): Html {
  return html`${most !== undefined && html`<span class="muted">of ${words(most)}</span>${bar(used, most, `Share of ${words(most)}`)}`}`;
}

/** Links that set one part of the query, and go back to the first page. */
export function filters(
  visit: Visit,
  name: string,
  choices: Record<string, { label: string }>,
  chosen: string,
  anchor = "",
): Html {
  const links = Object.entries(choices).map(
    ([value, { label }]) =>
      html`<a
        href="${withQuery(visit, { [name]: value, page: 0, before: 0 })}${anchor}"
        aria-current="${String(value === chosen)}"
        >${label}</a
      >`,
  );
  return html`<nav class="filters" aria-label="Filter">${links}</nav>`;
}

export function pager(newer: string | false, older: string | false): Html {
  return html`${
    (newer || older) &&
    html`<nav class="pager" aria-label="Pages">
      ${newer && html`<a class="button" href="${newer}">Newer</a>`}
      ${older && html`<a class="button" href="${older}">Older</a>`}
    </nav>`
  }`;
}

/** The page's script rewrites this in the reader's time zone. */
export function time(at: number): Html {
  const iso = new Date(at).toISOString();
  return html`<time datetime="${iso}">${iso.slice(0, 16).replace("T", " ")} UTC</time>`;
}

export function referenceTo({ viewer }: Visit, { repo, number }: StoredCard): string {
  return `${viewer.repos.get(repo)}${number ? `#${number}` : ""}`;
}

export function planLink(visit: Visit, card: StoredCard, text = card.title): Html {
  return card.summary
    ? html`<a href="/plans/${card.repo}/${card.number}">${text}</a>`
    : html`<span>${referenceTo(visit, card)}</span>`;
}

export function needView(visit: Visit, { why, next, at }: Need, more?: Html | false): Html {
  return html`<div class="need">
    <div>
      <div class="why">${markdown(why)}</div>
      ${more}
      <div class="next">${markdown(`**Next:** ${next}`)}</div>
    </div>
    <a class="button primary" href="${onGitHub(visit, at)}">Open #${at.number} on GitHub</a>
  </div>`;
}

export function share(name: Html | string, usd: number, most: number, cap?: number): Html {
  return html`<li class="share">
    <span>${name}</span>
    <span class="amount"
      >${dollars(usd)}${cap !== undefined && html`<span class="muted"> of ${dollars(cap)}</span>`}</span
    >
    ${bar(usd, cap ?? most, cap === undefined ? "Share of the largest" : "Share of the cap")}
  </li>`;
}

export function roleShares(totals: readonly Total[]): Html {
  const paid = totals.filter(({ usd }) => usd > 0);
  const nameOf = (role: string): string =>
    role.replaceAll("_", " ").replace(/^(pr\b|.)/, (start) => start.toUpperCase()) ||
    "Runs that left no account";
  return rows(
    paid.map(({ key, usd }) => share(nameOf(key), usd, paid[0]?.usd ?? 0)),
    "Nothing has been spent.",
  );
}
