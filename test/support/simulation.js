import { awaitedBy, ownerOf } from "../../app/flow/building/prerequisites.ts";
import { decide } from "../../app/flow/decide.ts";
import { admit, claimsOf } from "../../app/flow/jobs/slots.ts";
import { targetOf } from "../../app/flow/lookup.ts";
import { digest } from "../../app/flow/show.ts";
import { isStillWanted } from "../../app/flow/wanted.ts";
import { settingsSchema } from "../../contracts/settings.ts";

export const REPO = "acme/shop";
const TIMING = { ciStartMs: 0, ciLateMs: 1, pollMs: 0, outageMs: 0, statusMs: 0 };

/**
 * Runs the real flow for several plans against a GitHub that is only a table of answers, so that
 * thousands of orders of events take seconds. `agent` gives each job's outcome.
 */
export class Simulation {
  plans = new Map();
  effects = [];
  now = 0;
  /** The types of effect that GitHub refuses. */
  failing = [];
  #jobs = new Map();
  #merged = new Set();
  #serial = 100;

  constructor({ settings, agent, pick }) {
    // Triage needs the upkeep record, so test/simulation covers it.
    const chosen = { stewardship: { triage: false }, ...settings };
    Object.assign(this, { settings: settingsSchema.parse(chosen), agent, pick });
  }

  nextId() {
    return (this.#serial += 1);
  }

  label(number) {
    const request = {
      repo: REPO,
      repoId: 1,
      number,
      id: number,
      title: "Add the files",
      body: "Please.",
      labels: [],
    };
    this.tell(number, {
      type: "labelled",
      by: "writer",
      saidAt: this.now,
      planId: `p${number}`,
      installation: 1,
      request,
    });
  }

  command(number, verb, text = "", repo = REPO) {
    const { request } = this.plans.get(number);
    this.tell(number, {
      type: "command",
      by: "writer",
      at: { repo, number },
      saidAt: this.now,
      commentId: this.nextId(),
      commands: [{ verb, text }],
      subject: "issue",
      request,
    });
  }

  merge(number, pull) {
    this.#merged.add(pull);
    this.tell(number, { type: "pull-changed", at: { repo: REPO, number: pull } });
  }

  tell(number, fact) {
    const wasMerged = this.plans.get(number)?.merged;
    const { plan, effects } = decide(this.plans.get(number), fact, this.now, TIMING);
    this.plans.set(number, plan);
    this.effects.push(
      ...effects.filter(({ type }) => type !== "wake").map((effect) => ({ number, effect })),
    );
    if (plan.merged && !wasMerged)
      for (const other of this.plans.keys())
        this.tell(other, { type: "default-changed", repo: REPO, pushed: true });
  }

  /** Lets one thing happen, chosen at random. Returns false if nothing can. */
  step() {
    const claims = [...this.plans].flatMap(([number, plan]) =>
      claimsOf(plan).map((claim) => ({ ...claim, number })),
    );
    const running = [...this.#jobs.values()].filter(({ ended }) => !ended);
    const choices = [
      ...admit(claims, { usd: 0, minutes: 0 })
        .slice(0, 1)
        .map(
          ({ number, job, reserved }) =>
            () =>
              this.tell(number, { type: "slot-granted", job, reserved }),
        ),
      ...this.effects.map((waiting) => () => this.#perform(waiting)),
      ...running.map(
        (run) => () => (
          (run.ended = true),
          this.tell(run.number, { type: "run-ended", job: run.job.id, runId: run.id })
        ),
      ),
    ];
    if (choices.length > 0) this.pick(choices)();
    return choices.length > 0;
  }

  #perform(waiting) {
    const { number, effect } = waiting;
    const plan = this.plans.get(number);
    this.effects.splice(this.effects.indexOf(waiting), 1);
    if (effect.item && !isStillWanted(plan, effect))
      return this.tell(number, { type: "effect-withdrawn", effect: effect.id });
    if (this.failing.includes(effect.type))
      return this.tell(number, { type: "effect-failed", effect: effect.id, detail: "Refused." });
    const item = [...plan.children, ...plan.planPulls].find(({ id }) => id === effect.item);
    const result = this.#answers(number, plan, item)[effect.type]?.(effect.input);
    return this.tell(number, { type: "effect-done", effect: effect.id, result });
  }

  #answers(number, plan, item) {
    const sha = () => `commit${this.nextId()}`;
    const rules = { requiredChecks: [], approvals: 0 };
    return {
      "read-repo": () => ({
        repo: {
          id: 1,
          slug: REPO,
          defaultBranch: "main",
          settings: this.settings,
          recentSubjects: [],
          usdPerPoint: 0,
          rules: { default: rules, plan: rules },
        },
      }),

      locate: ({ job, from, beside }) => ({
        job,
        commit: from.commit ?? sha(),
        base: from.base ?? sha(),
        beside: beside && sha(),
        openWork: [],
        trees: {},
        related: [],
      }),
      dispatch: ({ job }) => {
        this.#jobs.set(job.id, { id: this.nextId(), number, job });
        return { job: job.id, runId: this.#serial, runUrl: "url" };
      },
      collect: ({ job }) => ({
        job,
        outcome: {
          usd: 0,
          minutes: 0,
          runUrl: `url/${job}`,
          ...this.agent(this.#jobs.get(job).job),
        },
      }),
      commit: ({ parent }) => ({ head: sha(), parent }),
      publish: () => (this.surprise() ? { conflict: true } : { head: sha(), parent: sha() }),
      "merge-target": () =>
        this.surprise() ? { conflict: true } : { head: sha(), parent: item.revision?.head },
      "file-fault": (fault) => ({ ...fault, number: this.nextId() }),
      "file-issue": () => ({ number: this.nextId(), id: this.#serial }),
      "open-pull": ({ title, draft }) => ({
        number: this.nextId(),
        nodeId: "",
        title,
        draft,
        head: item.revision?.head ?? sha(),
      }),
      "inspect-pull": () => ({
        ...item.pull,
        state: this.#merged.has(item.pull.number) ? "merged" : "open",
        head: item.revision.head,
        mergeable: true,
        base: targetOf(plan, item),
        outdated: false,
      }),
      "read-discussion": () => ({
        reviews: [],
        threads: [],
        approvedBy: [],
        changesRequestedBy: [],
      }),
      "read-usage": ({ job }) => ({
        job,
        usage: this.#jobs.get(job).ended ? { usd: 0, minutes: 0 } : undefined,
      }),
      "post-clearance": ({ codes }) => ({ codes, commentId: this.nextId() }),
      "read-checks": ({ head }) => ({ head, checks: [] }),
      "post-review": ({ review }) => ({ runUrl: review.runUrl }),
      "post-proposal": ({ job }) => ({ job, commentId: this.nextId() }),
      land: () =>
        this.surprise()
          ? { landed: false, because: this.pick(["conflict", "behind", "moved"]) }
          : { landed: true },
      "show-status": ({ body }) => ({ commentId: 1, digest: digest(body) }),
      "show-label": ({ add }) => ({ label: add }),
      "show-body": ({ number: pull, section }) => ({ number: pull, digest: digest(section) }),
      "show-check": ({ check }) => ({ name: check.name, id: 1 }),
      "check-prerequisite": ({ number: issue }) => {
        const plans = [...this.plans.values()];
        const owner = ownerOf(plans, REPO, issue);
        const state =
          !owner || (!owner.merged && wouldDeadlock(plans, plan, owner))
            ? "refused"
            : owner.merged
              ? "merged"
              : "waiting";
        return { number: issue, state, request: owner?.request.number };
      },
    };
  }
}

function wouldDeadlock(plans, waiting, awaited) {
  const reached = new Set([awaited]);
  for (const plan of reached)
    for (const { repoId, number } of awaitedBy(plan))
      reached.add(ownerOf(plans, repoId, number) ?? plan);
  return [...reached].some(({ id }) => id === waiting.id);
}
