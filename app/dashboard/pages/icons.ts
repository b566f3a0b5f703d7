import { html } from "hono/html";
import type { PlanState, WorkState } from "../../views/states.ts";
import type { EntryKind } from "../../views/trail/entry.ts";
import type { Html } from "../visit.ts";

const RING = "M8 2a6 6 0 1 0 0 12A6 6 0 0 0 8 2";
const SHAPES = {
  clock: `${RING}M8 5v3l2 1.5`,
  play: "M4.5 3v10l8-5z",
  eye: "M1.5 8Q8 0 14.5 8Q8 16 1.5 8M8 7v2",
  tick: "M3 8.5l3.5 3.5L13 4.5",
  done: `${RING}M5.5 8.2l1.8 1.8L10.6 6.3`,
  arrow: "M2.5 8h11M9 3.5L13.5 8 9 12.5",
  alert: "M8 2l6.5 11.5h-13zM8 6.5v3M8 11.5v.1",
  pause: "M5.5 3.5v9M10.5 3.5v9",
  barred: `${RING}M4 12l8-8`,
  cross: "M4 4l8 8M12 4l-8 8",
  list: "M3 4h10M3 8h10M3 12h6",
  person: "M8 2.5a2.5 2.5 0 1 0 0 5a2.5 2.5 0 0 0 0-5M3 13.5c1-4.5 9-4.5 10 0",
  pen: "M3 13l.7-3L11 2.7 13.3 5 6 12.3z",
};

type Tone = "quiet" | "busy" | "review" | "good" | "warn" | "bad";
export type Look = PlanState | WorkState | EntryKind;

/** Each state has a shape as well as a colour. */
const LOOKS: Record<Look, [keyof typeof SHAPES, Tone]> = {
  waiting: ["clock", "quiet"],
  planning: ["list", "busy"],
  building: ["play", "busy"],
  "in-review": ["eye", "review"],
  verifying: ["eye", "review"],
  approved: ["tick", "good"],
  ready: ["arrow", "good"],
  "in-triage": ["eye", "busy"],
  "needs-you": ["alert", "warn"],
  paused: ["pause", "quiet"],
  landed: ["done", "good"],
  merged: ["done", "good"],
  cancelled: ["barred", "quiet"],
  person: ["person", "review"],
  ignored: ["barred", "warn"],
  agent: ["eye", "review"],
  dropped: ["barred", "warn"],
  plan: ["list", "good"],
  job: ["play", "busy"],
  write: ["pen", "quiet"],
  display: ["pen", "quiet"],
  failure: ["cross", "bad"],
};

export function toneOf(look: Look): Tone {
  return LOOKS[look][1];
}

export function icon(look: Look): Html {
  return html`<svg class="icon" width="16" height="16" viewBox="0 0 16 16" aria-hidden="true">
    <path d="${SHAPES[LOOKS[look][0]]}" />
  </svg>`;
}

export function badge(look: Look, words: string): Html {
  return html`<span class="badge ${toneOf(look)}">${icon(look)}${words}</span>`;
}
