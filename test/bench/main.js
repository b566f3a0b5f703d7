import { availableParallelism, cpus, loadavg, type } from "node:os";
import { Argument, InvalidArgumentError, program } from "commander";
import { actionRun, planCases } from "./cases.js";
import { benchCli } from "./cli.js";
import { printTable } from "./figures.js";
import { benchPanel } from "./panel.js";
import { benchPlanner } from "./planner.js";
import {
  reportAction,
  reportCi,
  reportCosts,
  reportReferBacks,
  reportRoutes,
  reportTimes,
} from "./report.js";
import { benchSandbox } from "./sandbox.js";
import { benchScale } from "./scale.js";
import { runApart, runSideBySide } from "./schedule.js";
import { benchSpec } from "./spec.js";
import { reportTimeline } from "./timeline.js";
import { fixedPlans, generatedPlan } from "./workloads.js";

const SERVICE = ["webhooks", "dispatch", "open-plans", "kills", "replicas"];
const USUAL = [...Object.keys(planCases), "action"];

program
  .name("npm run bench --")
  .addArgument(
    new Argument("[cases...]", "what to measure")
      .choices([...USUAL, "planner", "panel", "cli", "sandbox", "scale", "spec", ...SERVICE])
      .default(USUAL),
  )
  .option("--seconds-per-minute <seconds>", "the length of a plan-minute", positive, 6)
  .option("--seeds <seeds...>", "a plan is generated from each", (seed, seeds = []) => [
    ...seeds,
    positive(seed),
  ])
  .option("--plans <names...>", 'only these plans, such as chain or "seed 1"')
  .option("--timeline", "also print each critical path, and the requests by route")
  .parse();
const [names] = program.processedArgs;
const { secondsPerMinute, seeds = [1, 2], plans: only, timeline } = program.opts();
const minuteMs = secondsPerMinute * 1000;

const plans = [...fixedPlans, ...seeds.map(generatedPlan)];
const unknown = only?.find((name) => plans.every((plan) => plan.name !== name));
if (unknown) program.error(`error: there is no plan "${unknown}".`);
const wanted = Object.entries(planCases)
  .filter(([name]) => names.includes(name))
  .flatMap(([name, runsOf]) => runsOf(plans).map((run) => ({ ...run, case: name })))
  .filter(({ name }) => only?.includes(name) ?? true);

const loads = [loadavg()[0]];
setInterval(() => loads.push(loadavg()[0]), 5000).unref();

if (names.includes("sandbox")) await benchSandbox();
if (names.includes("planner")) await benchPlanner();
if (names.includes("panel")) await benchPanel(minuteMs);
if (names.includes("cli")) await benchCli();
if (names.includes("spec")) await benchSpec();
if (names.includes("scale")) await benchScale();
for (const name of SERVICE.filter((one) => names.includes(one))) {
  const run = { name, variant: "serve", about: 5, minuteMs: 60_000 };
  for (const { title, rows } of await runApart("service-run.js", run)) printTable(title, rows);
}
if (names.includes("action"))
  print(reportAction, await runApart("plan-run.js", { ...actionRun, minuteMs }));

const runs = await runSideBySide(wanted, minuteMs);
const of = (...cases) => runs.filter((run) => cases.includes(run.case));
print(reportTimes, of("plain", "start-up", "sandcastle"));
print(reportCi, of("ci"));
print(reportReferBacks, of("refer-back"));
print(reportCosts, of("plain"));
if (timeline) {
  print(reportRoutes, of("plain"));
  runs.filter(({ naps }) => naps).forEach(reportTimeline);
}

console.log(
  `${cpus()[0].model}, ${availableParallelism()} cores, ${type()}, Node ${process.versions.node}.`,
  `Load average ${loads[0].toFixed(1)} at the start, ${Math.max(...loads).toFixed(1)} at most.`,
  runs.length > 0 ? `A plan-minute took ${secondsPerMinute} s.` : "",
);

function print(report, finished) {
  if (finished.length > 0) report(finished);
}

function positive(text) {
  if (Number(text) > 0) return Number(text);
  throw new InvalidArgumentError("Give a number above 0.");
}
