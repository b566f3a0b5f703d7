import { html } from "hono/html";
import type { Viewer } from "../../github/viewer.ts";
import { ASSETS } from "../assets/index.ts";
import type { Html, Page } from "../visit.ts";

const TABS = { "/": "Overview", "/plans": "Plans", "/spend": "Spend", "/audit": "Audit trail" };

/** The same for a plan that is hidden as for one that does not exist. */
export const MISSING: Page = {
  title: "No such plan",
  body: html`<div class="notice">
    <h1>No such plan</h1>
    <p>It does not exist, or it involves a repository that you cannot read.</p>
    <a class="button" href="/plans">See your plans</a>
  </div>`,
};

export function frame({ login }: Viewer, { title, tab, refreshSeconds, body }: Page): Html {
  const tabs = Object.entries(TABS).map(
    ([path, name]) =>
      html`<a href="${path}" aria-current="${path === tab ? "page" : "false"}">${name}</a>`,
  );
  return page(
    title,
    html`<a class="skip button" href="#main">Skip to the content</a>
      <header class="top">
        <div>
          <a class="brand" href="/"
            ><img src="${ASSETS.logo.path}" alt="" width="24" height="24" />Planloom</a
          >
          <nav aria-label="Sections">${tabs}</nav>
          <form method="post" action="/auth/logout">
            <span>${login}</span><button>Sign out</button>
          </form>
        </div>
      </header>
      <p id="connection" role="status"></p>
      <main id="main" data-refresh="${refreshSeconds}">${body}</main>
      <script type="module" src="${ASSETS.script.path}"></script>`,
  );
}

export function signInPage(origin: string, to: string, problem?: string): Html {
  return noticePage(
    "Sign in to Planloom",
    problem ??
      "See what needs you, how each plan is going and what it costs, in the repositories that you can read.",
    html`<a class="button primary" href="${origin}/auth/login?to=${encodeURIComponent(to)}"
      >Sign in with GitHub</a
    >`,
  );
}

export function noticePage(title: string, text: string, action?: Html): Html {
  return page(
    title,
    html`<main class="notice">
      <img src="${ASSETS.logo.path}" alt="" width="56" height="56" />
      <h1>${title}</h1>
      <p>${text}</p>
      ${action}
    </main>`,
  );
}

function page(title: string, body: Html): Html {
  return html`<!doctype html>
    <html lang="en">
      <head>
        <meta charset="utf-8" />
        <meta name="viewport" content="width=device-width, initial-scale=1" />
        <meta name="color-scheme" content="light dark" />
        <title>${title} · Planloom</title>
        <link rel="icon" href="${ASSETS.logo.path}" />
        <link rel="stylesheet" href="${ASSETS.style.path}" />
      </head>
      <body>
        ${body}
      </body>
    </html>`;
}
