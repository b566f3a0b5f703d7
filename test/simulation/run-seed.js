import { withEpidemic } from "./epidemic.js";
import { injectFaults, loseRun } from "./faults.js";
import {
  answersToSummons,
  checkCommands,
  checkDuplicates,
  checkMerge,
  checkRoles,
  checkSpec,
  looseEnds,
} from "./invariants.js";
import { commentOf, People } from "./people.js";
import { drawSituation } from "./situation.js";
import { checkDecisions, checkProposals, checkReferBacks } from "./stewardship-checks.js";
import { stewardshipIn } from "./stewardship-tally.js";
import { APP } from "./view.js";
import { waywardAgents } from "./wayward-agents.js";
import { Chance } from "./world/chance.js";
import { HOUR, MINUTE, SECOND, sleep, START } from "./world/time.js";
import { World } from "./world/world.js";

const PATIENCE_MS = 3 * HOUR;
/** Time for whatever is still on its way to do its harm. */
const AFTERMATH_MS = 10 * MINUTE;

/** By what is left when the seed is divided by four. */
const SPEC_FIRST = 0;
const EPIDEMIC = 2;

/** One run. `trace` is given a line, and perhaps a request's body, for all that happens. */
export async function runSeed(seed, trace = () => {}) {
  const chance = new Chance(Math.imul(seed, 0x2545_f491));
  const drawn = drawSituation(chance);
  const situation = seed % 4 === EPIDEMIC ? withEpidemic(drawn, chance) : drawn;
  const specFirst = seed % 4 === SPEC_FIRST;
  // The faults would otherwise be over before its spec is approved.
  if (specFirst) situation.stormMs *= 2;
  const { stormMs, repo: options } = situation;
  const rates = { ...situation.faultRates, ...situation.agentRates };
  const outcome = { seed, failures: [], injected: {}, checked: {}, stewardship: {} };
  const isStormy = () => Date.now() < START + stormMs;
  const ailment = () => (isStormy() ? situation.ailment : undefined);
  const count = (kind, name) => (outcome[kind][name] = (outcome[kind][name] ?? 0) + 1);
  const strikes = (name, where) => {
    if (!isStormy() || !chance.happens(rates[name])) return false;
    count("injected", name);
    trace(`!! ${name} at ${where}`);
    return true;
  };
  const check = (what, holds, complaint) => {
    count("checked", what);
    if (holds) return;
    outcome.failures.push(complaint);
    trace(`FAILED ${complaint}`);
  };

  const world = new World({
    seed: chance.between(0, 2 ** 31),
    intervals: situation.intervals,
    agents: waywardAgents(chance, strikes, ailment),
    jobs: {
      lengthOf: () => chance.between(5 * SECOND, MINUTE),
      ciPasses: ({ run }) => !strikes("ciFails", run.id),
      upload(run, zip) {
        const record = world.jobs.paid.find((one) => one.run === run);
        trace(
          `run ${run.id} ends`,
          record && JSON.stringify([record.job.kind, record.job.task.title, record.product]),
        );
        if (!strikes("loseRun", run.title)) return zip;
        if (record) record.lost = true;
        return loseRun(chance, run, zip);
      },
    },
  });
  try {
    trace(JSON.stringify(situation));
    const repo = await world.addRepo(options);
    const scene = {
      world,
      repo,
      trace,
      specFirst,
      ailment,
      paid: world.jobs.paid,
      settings: options.settings,
      hasCi: options.ci,
    };
    const closedByPeople = watchPulls(scene, check);
    await world.start();
    await world.time.pass(5 * SECOND);
    injectFaults(world, strikes, trace);

    const groups = Array.from({ length: situation.requests }, () => new People(scene));
    await play(scene, situation, groups);

    for (const people of groups) {
      const loose = looseEnds(repo, people.request);
      check(
        "plans",
        loose.length === 0,
        `never ended: #${people.request.number}: ${loose.join("; ")}`,
      );
      checkCommands(scene, people, check);
      checkRoles({ ...scene, closedByPeople }, people.request, check);
      checkDecisions(scene, people, check);
      checkReferBacks(scene, people, check);
      if (scene.specFirst) checkSpec(scene, people.request, check);
    }
    checkDuplicates(
      { ...scene, closedByPeople, actedAt: groups.flatMap(({ actedAt }) => actedAt) },
      check,
    );
    checkProposals(scene, check);
    check("logs", world.app.errors.length === 0, `error: ${world.app.errors[0]}`);
    outcome.injected.repeatedDispatch = world.jobs.guarded;
    for (const name of stewardshipIn(world)) count("stewardship", name);
    return { ...outcome, repo };
  } finally {
    world.stop();
  }
}

async function play({ world, repo }, { stormMs, impulses }, groups) {
  const { time, chance } = world;
  const later = (ms, act) =>
    sleep(ms)
      .then(act)
      .catch((error) => world.app.errors.push(error.stack));
  for (const people of groups) {
    await time.during(people.open());
    await time.pass(chance.between(0, 20 * SECOND));
  }
  for (let left = impulses; left > 0; left -= 1)
    void later(chance.between(0, stormMs), () => chance.pick(groups).actOnImpulse());

  const calm = Date.now() + stormMs;
  const isDone = ({ request, commands }) =>
    looseEnds(repo, request).length === 0 &&
    commands.every(
      (one) => commentOf(one).reactions.length > 0 && answersToSummons(one)?.length !== 0,
    );
  for (let busyAt = calm; Date.now() < Math.min(busyAt + AFTERMATH_MS, calm + PATIENCE_MS);) {
    await time.pass(chance.between(10 * SECOND, MINUTE));
    for (const people of groups) await time.during(people.attend());
    if (!groups.every(isDone)) busyAt = Math.max(calm, Date.now());
  }
}

/** Judges each merge as it happens. Returns the numbers of the pull requests that people close. */
function watchPulls(scene, check) {
  const closed = new Set();
  scene.world.hub.listen(({ name, repo, sender, payload }) => {
    if (name !== "pull_request" || payload.action !== "closed") return;
    const issue = repo.issues[payload.number - 1];
    if (issue.pull.merge) checkMerge(scene, issue, check);
    else if (sender.login !== APP) closed.add(issue.number);
  });
  return closed;
}
