import { groups, mean, median, printTable, sum, thousands } from "./figures.js";
import { cleanMinutes, limitOf } from "./workloads.js";

const minutesTo = (time, run) => (time - run.approved) / run.minuteMs;
const planMinutes = (run) => minutesTo(Math.max(...Object.values(run.landed)), run);
const ratioOf = (run) => planMinutes(run) / limitOf(run.children);
const variantOf = ({ variant }) => variant;
const isDisplay = ({ method, path }) =>
  /\/labels(\/|$)/.test(path) || (method === "PATCH" && path.includes("/issues/comments/"));

export function reportTimes(runs) {
  const variants = groups(runs, variantOf);
  const cells = (cellFor) =>
    Object.fromEntries(variants.map(([variant, own]) => [variant, cellFor(own) ?? "failed"]));
  const timeOf = (run) => run && `${planMinutes(run).toFixed(1)} (${ratioOf(run).toFixed(2)})`;
  const rows = groups(runs, ({ name }) => name).map(([name, [{ children }]]) => ({
    Plan: name,
    Children: children.length,
    Limit: limitOf(children),
    ...cells((own) => timeOf(own.find((run) => run.name === name))),
  }));
  const means = cells((own) => `(${mean(own.map(ratioOf)).toFixed(2)})`);
  printTable("Plan-minutes until the last child lands (÷ limit)", [
    ...rows,
    { Plan: "Mean", Children: "", Limit: "", ...means },
  ]);
}

export function reportCi(runs) {
  const rows = runs.map((run) => ({
    ...commonCells(run),
    "Plan PR ready": minutesTo(run.ready, run).toFixed(1),
    "(Ready − limit) ÷ CI": ((minutesTo(run.ready, run) - limitOf(run.children)) / run.ci).toFixed(
      1,
    ),
  }));
  printTable(`With ${runs[0].ci}-minute CI, in plan-minutes`, rows);
}

export function reportReferBacks(runs) {
  const rows = runs.map((run) => {
    const slept = sum(run.naps.map(({ start, end }) => end - start)) / run.minuteMs;
    return {
      ...commonCells(run),
      "Referred back": run.referred.length,
      "Agent minutes": slept.toFixed(0),
      "Beyond a clean plan": (slept - sum(run.children.map(cleanMinutes))).toFixed(0),
    };
  });
  printTable("With a fifth of the children referred back, in plan-minutes", rows);
}

function commonCells(run) {
  return {
    Plan: run.name,
    Limit: limitOf(run.children),
    Setting: run.variant,
    "Last child lands": planMinutes(run).toFixed(1),
  };
}

/** All that follows approval is shared out among the children, the plan PR's requests too. */
function callsOf({ calls, approved }) {
  return calls.filter(({ at, unchanged }) => at >= approved && !unchanged);
}

export function reportCosts(runs) {
  const rows = runs.map((run) => {
    const each = (count) => (count / run.children.length).toFixed(1);
    const work = callsOf(run).filter((call) => !isDisplay(call));
    return {
      Plan: run.name,
      // The first job plans, and the last reviews the plan PR.
      Jobs: each(run.jobs.length - 2),
      Requests: each(work.length),
      "Of them writes": each(work.filter(({ writes }) => writes).length),
      "Status and label edits": each(callsOf(run).length - work.length),
      "Free polls (304)": each(
        run.calls.filter(({ at, unchanged }) => at >= run.approved && unchanged).length,
      ),
    };
  });
  printTable("For each clean child", rows);
}

export function reportRoutes(runs) {
  const children = sum(runs.map((run) => run.children.length));
  const rows = groups(runs.flatMap(callsOf), routeOf)
    .toSorted(([, a], [, b]) => b.length - a.length)
    .map(([route, calls]) => ({ Route: route, Requests: (calls.length / children).toFixed(2) }));
  printTable("Requests for each clean child, by route", rows);
}

function routeOf({ method, path, writes }) {
  if (path === "/graphql") return `GraphQL ${writes ? "mutation" : "query"}`;
  const route = path
    .replace(/^\/repos\/[^/]+\/[^/]+/, "")
    .replace(/\/([\da-f]{40}|\d+)(?=\/|$)/g, "/*")
    .replace(/(refs?|labels|trees|compare|branches)\/.+/, "$1/*");
  return `\`${method} ${route || "/"}\``;
}

export function reportAction([{ jobs, naps }]) {
  const timed = jobs.map(({ run, start, end, gitMs }) => {
    const own = naps.filter((nap) => nap.run === run);
    const agentMs = sum(own.map((nap) => nap.end - nap.start));
    return {
      role: own[0]?.role ?? "planner, final reviewer",
      gitMs,
      ownMs: end - start - gitMs - agentMs,
    };
  });
  const rows = groups(timed, ({ role }) => role).map(([role, own]) => ({
    "Job of the": role,
    Jobs: own.length,
    "Git, median (ms)": thousands(median(own.map(({ gitMs }) => gitMs))),
    "Own, median (ms)": thousands(median(own.map(({ ownMs }) => ownMs))),
    "Own, slowest (ms)": thousands(Math.max(...own.map(({ ownMs }) => ownMs))),
  }));
  printTable("The Action's own time for each job", rows);
}
