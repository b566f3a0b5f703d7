export const STYLE = `
:root {
  --page: #f6f6f9; --panel: #fff; --line: #e2e3ea; --edge: #8b8fa3; --text: #1b1c26; --muted: #5d6072;
  --accent: #4f46e5; --on-accent: #fff;
  --busy: #1a5fc8; --review: #7a3dc8; --good: #14733f; --warn: #935200; --bad: #be2530;
}
@media (prefers-color-scheme: dark) {
  :root {
    --page: #101118; --panel: #191b25; --line: #2c2f3e; --edge: #6f7490; --text: #e9eaf2; --muted: #a0a4b8;
    --accent: #a5a3ff; --on-accent: #14132e;
    --busy: #7ab4ff; --review: #c9a2ff; --good: #62d394; --warn: #f5bb5c; --bad: #ff8f94;
  }
}
.quiet { --tone: var(--muted) } .busy { --tone: var(--busy) } .review { --tone: var(--review) }
.good { --tone: var(--good) } .warn, .need { --tone: var(--warn) } .bad { --tone: var(--bad) }
.badge, .dot, .node, .need { --tint: color-mix(in srgb, var(--tone) 9%, var(--panel)) }
.badge.warn, .dot.warn, .node.warn, .need { --tint: color-mix(in srgb, #ffb020 13%, var(--panel)) }

* { box-sizing: border-box }
body { margin: 0; background: var(--page); color: var(--text); font: 15px/1.5 system-ui, sans-serif; overflow-wrap: anywhere }
h1, h2, h3, p { margin: 0 }
h1 { font-size: 26px; line-height: 1.25; letter-spacing: -.02em }
h2 { font-size: 16px } h3 { font-size: 15px; font-weight: 600 }
a { color: var(--accent); text-decoration: none } a:hover { text-decoration: underline }
h3 a, .muted a, .share a { color: inherit }
.links a, .heading a { color: var(--accent) }
:focus-visible { outline: 2px solid var(--accent); outline-offset: 2px }
code, pre { font: 12.5px/1.5 ui-monospace, monospace; border-radius: 5px; background: color-mix(in srgb, var(--text) 7%, transparent); color: var(--text) }
code { padding: 1px 5px } pre { margin: 6px 0; padding: 10px 12px; white-space: pre-wrap }
summary { cursor: pointer; color: var(--muted); font-size: 13px; width: fit-content }
.muted, .links { color: var(--muted); font-size: 13px }
.amount { font-variant-numeric: tabular-nums; white-space: nowrap; text-align: right }
.icon { flex: none; fill: none; stroke: var(--tone); stroke-width: 1.6; stroke-linecap: round; stroke-linejoin: round }
progress { appearance: none; display: block; width: 100%; height: 5px; border: 0; border-radius: 3px; overflow: hidden; background: var(--line) }
::-webkit-progress-bar { background: var(--line) }
::-webkit-progress-value { background: var(--accent) } ::-moz-progress-bar { background: var(--accent) }
.button, button { display: inline-block; padding: 6px 13px; border: 1px solid var(--line); border-radius: 8px; background: var(--panel); color: var(--text); font: inherit; font-size: 13px; font-weight: 600; white-space: nowrap; cursor: pointer }
.primary { background: var(--accent); border-color: var(--accent); color: var(--on-accent) }
.badge { display: inline-flex; align-items: center; gap: 6px; padding: 3px 11px 3px 8px; border-radius: 99px; background: var(--tint); color: var(--tone); font-size: 13px; font-weight: 600; white-space: nowrap }

.skip { position: absolute; top: -60px; left: 8px } .skip:focus { top: 8px }
.top { background: var(--panel); border-bottom: 1px solid var(--line) }
.top > div, main { max-width: 1120px; margin: auto; padding: 0 24px }
.top > div { display: flex; flex-wrap: wrap; align-items: center; gap: 0 32px }
.brand { display: flex; align-items: center; gap: 9px; padding: 14px 0; color: inherit; font-weight: 700; font-size: 17px }
.top nav { display: flex; gap: 24px }
.top nav a { padding: 16px 0 14px; border-bottom: 2px solid transparent; color: var(--muted); white-space: nowrap }
.top nav [aria-current=page] { border-color: var(--accent); color: var(--text); font-weight: 600 }
.top form { display: flex; align-items: center; gap: 12px; margin-left: auto; color: var(--muted); font-size: 13px }
#connection:not(:empty) { position: fixed; inset: auto 16px 16px auto; padding: 8px 14px; border-radius: 8px; background: var(--text); color: var(--page) }
main { display: grid; grid-template-columns: minmax(0, 1fr); gap: 18px; padding-block: 28px 64px }
.notice { display: grid; justify-items: center; gap: 16px; max-width: 460px; margin: 14vh auto; text-align: center }
.notice p { color: var(--muted) } .notice .button { padding: 10px 20px; font-size: 15px }
.heading { display: flex; flex-wrap: wrap; justify-content: space-between; align-items: center; gap: 10px }

.tiles { display: grid; grid-template-columns: repeat(4, minmax(0, 1fr)); gap: 12px }
.tile, .panel { background: var(--panel); border: 1px solid var(--line); border-radius: 12px }
.tile { display: flex; flex-wrap: wrap; align-items: baseline; align-content: start; gap: 2px 8px; padding: 14px 18px }
.tile > :first-child { width: 100% } .tile progress { margin-top: 4px }
.tile strong { font-size: 24px; line-height: 1.3; letter-spacing: -.02em }
.panel > header { display: flex; flex-wrap: wrap; justify-content: space-between; align-items: baseline; gap: 0 12px; padding: 14px 18px 10px }
.columns { display: grid; grid-template-columns: repeat(2, minmax(0, 1fr)); gap: 18px; align-items: start }
.columns > div { display: grid; grid-template-columns: minmax(0, 1fr); gap: 18px }
.rows { margin: 0; padding: 0; list-style: none }
.rows > li { padding: 12px 18px; border-top: 1px solid var(--line) }
.rows:first-child > :first-child { border-top: 0 }
.empty { padding: 24px 18px 32px; color: var(--muted); text-align: center }
.lead { padding: 0 18px 6px }
.filters { display: flex; flex-wrap: wrap; gap: 4px } .panel > .filters { padding: 12px 14px } header + .filters { margin-top: -10px }
.filters a { padding: 4px 12px; border-radius: 99px; color: var(--muted); font-size: 13px }
.filters [aria-current=true] { background: var(--text); color: var(--panel); font-weight: 600 }
.pager { display: flex; justify-content: center; gap: 8px; padding: 12px }

.plan-row { display: grid; grid-template-columns: minmax(0, 1fr) 120px 70px 160px; align-items: center; gap: 8px 18px }
.plan-row .badge { justify-self: end; white-space: normal }
.need { display: flex; justify-content: space-between; align-items: start; gap: 10px 18px; padding: 12px 16px; border: 1px solid color-mix(in srgb, var(--tone) 30%, var(--panel)); border-radius: 10px; background: var(--tint) }
.need > div { min-width: 0 } .why { font-weight: 600 } .next { margin-top: 6px; font-size: 14px } li > .need, .need + .need, .more { margin-top: 10px }
.detail { display: grid; gap: 6px; margin-top: 4px; font-size: 14px } .detail ul, .detail ol { margin: 0; padding-left: 20px } .cell { margin-right: 14px }
.work { display: flex; justify-content: space-between; align-items: start; gap: 12px; scroll-margin: 30vh }
.work:target { box-shadow: inset 3px 0 var(--accent) }
.links { display: flex; flex-wrap: wrap; gap: 0 12px } .links details[open] { width: 100% }
.entry { display: grid; grid-template-columns: 28px minmax(0, 1fr); gap: 12px; font-size: 14px }
.dot { display: grid; place-items: center; height: 28px; border-radius: 50%; background: var(--tint) }
.share { display: grid; grid-template-columns: minmax(0, 1fr) auto; gap: 6px 12px; font-size: 14px } .share progress { grid-column: 1 / -1 }
.chart { padding: 6px 18px 14px } .chart svg { display: block; width: 100%; height: 150px; fill: var(--accent); border-bottom: 1px solid var(--edge) }
.chart > p { display: flex; justify-content: space-between; margin: 4px 0 }

.graph { overflow: auto; max-height: 80vh; padding: 8px 14px 16px; border-radius: 0 0 12px 12px } .graph > svg { display: block }
.edges { fill: none; stroke: var(--edge); stroke-width: 1.4; stroke-linecap: round }
.own { display: none; stroke: var(--accent); stroke-width: 2.5 } .node:is(:hover, :focus) + .own { display: inline }
.node rect { fill: var(--tint); stroke: color-mix(in srgb, var(--tone) 45%, var(--panel)) }
.node.quiet rect { fill: var(--panel); stroke-dasharray: 4 3 }
.node.warn rect, .node:hover rect, .node:focus-visible rect { stroke: var(--tone); stroke-width: 2 }
.node:hover { text-decoration: none } .node text { fill: var(--text); font-size: 13px }
.node .state { fill: var(--tone); font-size: 12px; font-weight: 600 }
.node .number { fill: var(--muted); font-size: 12px; text-anchor: end }

@media (max-width: 760px) {
  .top > div, main { padding-inline: 14px } main { padding-top: 18px } h1 { font-size: 22px }
  .top nav { order: 1; width: 100%; justify-content: space-between; gap: 12px } .top nav a { padding: 8px 0 10px }
  .tiles { grid-template-columns: repeat(2, minmax(0, 1fr)) } .columns { grid-template-columns: minmax(0, 1fr) }
  .plan-row { grid-template-columns: minmax(0, 1fr) auto auto; column-gap: 12px } .plan-row > :first-child { grid-column: 1 / -1 }
  .need { flex-direction: column } .tile, .rows > li, .panel > header, .lead { padding-inline: 14px }
}
`;
