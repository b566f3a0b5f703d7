import type { html } from "hono/html";
import type { Place } from "../flow/fact.ts";
import type { Viewer } from "../github/viewer.ts";
import type { Sight } from "../store/cards.ts";

export type Html = ReturnType<typeof html>;

/** One request of somebody who is signed in. */
export interface Visit {
  viewer: Viewer;
  sight: Sight;
  url: URL;
  params: Record<string, string>;
  webUrl: string;
}

export interface Page {
  title: string;
  /** The path of the tab that it belongs to. */
  tab?: string;
  /** How often an open page asks for news. */
  refreshSeconds?: number;
  body: Html;
}

/** A positive whole number from the query, if it has one by that name. */
export function numberIn({ url }: Visit, name: string): number | undefined {
  const text = url.searchParams.get(name) ?? "";
  return /^[1-9]\d{0,11}$/.test(text) ? Number(text) : undefined;
}

/** This page's address with parts of its query changed, or removed. */
export function withQuery(
  { url }: Visit,
  changes: Record<string, string | number | undefined>,
): string {
  const next = new URL(url);
  for (const [name, value] of Object.entries(changes)) {
    if (value) next.searchParams.set(name, String(value));
    else next.searchParams.delete(name);
  }
  return next.pathname + next.search;
}

/** GitHub sends an issue's address on to the pull request of that number. */
export function onGitHub({ webUrl }: Visit, { repo, number }: Place): string {
  return `${webUrl}/${repo}/issues/${number}`;
}
