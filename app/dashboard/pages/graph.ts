import { html } from "hono/html";
import { oneLine } from "../../../contracts/text.ts";
import { graphOf } from "../../flow/lookup.ts";
import type { Child } from "../../flow/work-state.ts";
import { workState } from "../../views/states.ts";
import { STATE_WORDS } from "../../views/status.ts";
import { layOut, NODE, type Point } from "../graph-layout.ts";
import type { Html } from "../visit.ts";
import { icon, toneOf } from "./icons.ts";

/** In the widths of ordinary letters. */
const LINE_LENGTH = 24;
/** Room for borders and the focus ring. */
const MARGIN = 4;

export function graphView(children: readonly Child[]): Html {
  const layout = layOut(graphOf(children));
  const [width, height] = [layout.width + 2 * MARGIN, layout.height + 2 * MARGIN];
  const edgesOf = ({ id }: Child): string =>
    layout.edges.flatMap(({ ends, points }) => (ends.includes(id) ? curve(points) : [])).join("");
  return html`<div
    class="graph"
    tabindex="0"
    role="group"
    aria-label="Children, with arrows from each to those that depend on it"
  >
    <svg width="${width}" height="${height}" viewBox="${-MARGIN} ${-MARGIN} ${width} ${height}">
      <g class="edges">${layout.edges.map(({ points }) => html`<path d="${curve(points)}" />`)}</g>
      ${children.map((child) => html`${node(child, layout.nodes.get(child.id))}<path class="edges own" d="${edgesOf(child)}" />`)}
    </svg>
  </div>`;
}

function node(child: Child, { x, y }: Point = { x: 0, y: 0 }): Html {
  const state = workState(child);
  const [first, second] = wrap(oneLine(child.title));
  return html`<a
    id="node-${child.id}"
    class="node ${toneOf(state)}"
    href="#work-${child.id}"
    aria-label="${child.title}: ${STATE_WORDS[state]}"
  >
    <g transform="translate(${x} ${y})">
      <title>${child.title}</title>
      <rect width="${NODE.width}" height="${NODE.height}" rx="10" />
      <g transform="translate(12 10)">${icon(state)}</g>
      <text class="state" x="34" y="22">${STATE_WORDS[state]}</text>
      <text class="number" x="${NODE.width - 12}" y="22"
        >${child.issue && `#${child.issue.number}`}</text
      >
      <svg width="${NODE.width - 6}" height="${NODE.height}">
        <text x="12" y="44">${first}</text>
        <text x="12" y="61">${second}</text>
      </svg>
    </g></a
  >`;
}

/** Two lines, broken between words where that is possible. */
function wrap(title: string): [string, string] {
  const whole = fitting(title);
  if (whole === title) return [title, ""];
  const space = title.lastIndexOf(" ", whole.length);
  const first = space > 0 ? title.slice(0, space) : whole;
  const rest = title.slice(first.length).trim();
  const second = fitting(rest);
  return [first, second === rest ? rest : `${second.trimEnd()}…`];
}

function fitting(text: string): string {
  let [taken, room] = ["", LINE_LENGTH];
  for (const character of text) {
    room -= character >= "\u2e80" ? 2 : 1;
    if (room < 0) break;
    taken += character;
  }
  return taken;
}

function curve(points: readonly Point[]): string {
  const steps = points.map(({ x, y }, at) => {
    const last = points[at - 1];
    if (!last) return `M${x} ${y}`;
    // It ends level, for the arrowhead.
    const half = (last.x + x - 8) / 2;
    return `C${half} ${last.y} ${half} ${y} ${x - 8} ${y}H${x}`;
  });
  return `${steps.join("")}m-6 -4l6 4l-6 4`;
}
