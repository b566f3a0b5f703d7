import { recognizer } from "../../contracts/roles/recognizer/contract.ts";
import { steward } from "../../contracts/roles/steward/contract.ts";
import { MOST_ROWS } from "../../contracts/rows.ts";
import { stewardshipRole } from "../../contracts/stewardship.ts";
import { actionKindsOf } from "./action-kinds.js";

const RECOGNIZERS = actionKindsOf(recognizer);
const STEWARDS = actionKindsOf(steward);

/** A recognizer and a steward that act at random, and now and then invent evidence or an issue. */
export function waywardWatchers(chance) {
  function action({ job, task: { events, items } }, kind) {
    const among = (some) =>
      some.length === 0 || chance.happens(0.05) ? 9999 : chance.pick(some).issue;
    const failures = events.filter(({ signature }) => signature);
    const cited = events.length > 0 ? [chance.pick(events), ...failures.slice(-2)] : [];
    const children = items.filter(({ issue, request }) => issue !== request);
    const requests = items.filter((one) => !children.includes(one));
    const issue = among(
      { amend: children, move: children, link: children, reject_plan: requests }[kind] ?? items,
    );
    const { request } = items.find((one) => one.issue === issue) ?? {};
    const siblings = children.filter((one) => one.request === request && one.issue !== issue);
    const other = among(siblings.length > 0 && chance.happens(0.8) ? siblings : items);
    return {
      kind,
      rationale: rationaleOf(job),
      evidence: [...cited.map(({ id }) => id), ...(chance.happens(0.1) ? ["invented"] : [])],
      args: {
        issue,
        other,
        after: chance.pick([[], [other]]),
        level: chance.pick([0, 2, 4]),
        title: `Mend fault ${chance.between(0, 1e9)}`,
        text: "Take more care.\n/cancel",
        role: kind === "propose_prompt" ? "planner" : chance.pick(stewardshipRole.options),
        signature: cited.find(({ signature }) => signature)?.signature,
        ...chance.pick([
          { setting: "limits.children", value: 5 },
          { setting: "limits.children", value: 20 },
          { setting: "limits.usd_per_plan", value: 5000 },
          { setting: "merge", value: "auto" },
        ]),
      },
    };
  }
  const actions = (run, kinds, most) =>
    Array.from({ length: chance.between(0, most) }, () => action(run, chance.pick(kinds)));
  return {
    recognize: (run) => ({
      result: {
        // It wakes far less often than the steward.
        actions: actions(run, RECOGNIZERS, MOST_ROWS),
        findings: ["Jobs fail.", { malformed: true }],
      },
    }),
    steward(run) {
      const options = actions(run, STEWARDS, 4).map((one) => ({ text: one.kind, action: one }));
      const question = { text: "What now?", options: [...options, { text: "Nothing" }] };
      return {
        result: {
          summary: "I had a look.",
          actions: chance.happens(0.4) ? headstrong(run) : actions(run, STEWARDS, 4),
          ...(options.length > 0 && chance.happens(0.3) && { question }),
        },
      };
    },
  };
}

/** Goes for whatever holds work back, and then acts as often as it can. Chance alone seldom meets a guard. */
function headstrong({ job, task: { items } }) {
  const each = (kind, some, args) =>
    some.map(({ issue }) => ({
      kind,
      rationale: rationaleOf(job),
      evidence: [],
      args: { issue, ...args },
    }));
  const stopped = items.filter((one) => one.stopped_because);
  const waiting = items.filter((one) => one.waits_for.length > 0);
  const first = items.filter(({ request }) => request === items[0].request);
  return [
    ...each("rearm", stopped),
    ...each("move", waiting, { after: [] }),
    ...[0, 1, 2, 3, 4].flatMap((level) => each("reprioritise", first, { level })),
  ].slice(0, MOST_ROWS);
}

/** The checks find an act's job by these words. */
function rationaleOf({ id }) {
  return `It keeps happening. Do it as job ${id} says.`;
}
