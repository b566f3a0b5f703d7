import { count } from "../../../contracts/text.ts";
import type { EffectResult, Usage } from "../../flow/effect.ts";
import type { Fact } from "../../flow/fact.ts";
import { itemsOf, worksOf } from "../../flow/lookup.ts";
import type { Item, Plan } from "../../flow/plan.ts";
import { dollars, nameOf } from "../links.ts";
import { plain } from "../markdown.ts";
import { placeOf } from "../needs.ts";
import { stopReason } from "../stops.ts";
import type { Entry } from "./entry.ts";
import { specNews } from "./spec.ts";

/** What a person did, if the fact tells of that. */
export function deedIn(fact: Fact): Entry | undefined {
  if (!("by" in fact)) return undefined;
  const person = { kind: "person", by: fact.by } as const;
  switch (fact.type) {
    case "labelled": {
      const { repo, number } = fact.request;
      return { ...person, text: "labelled the request", at: { repo, number } };
    }
    case "relabelled":
      return { ...person, text: "changed a priority label", at: fact.at };
    case "button":
      return { ...person, text: `pressed the ${fact.verb} button of a check` };
    case "command": {
      const verbs = fact.commands.map(({ verb }) =>
        verb === "unknown" ? "an unknown command" : `/${verb}`,
      );
      const said = fact.commands.flatMap(({ verb, text }) => (verb !== "unknown" && text) || []);
      return {
        ...person,
        text: `commented ${verbs.join(", ")}`,
        at: fact.at,
        evidence: said.join("\n"),
      };
    }
    default:
      return undefined;
  }
}

/** The use that a fact reports for a job's run, if it reports one. */
export function usageIn(before: Plan, fact: Fact): Usage | undefined {
  if (fact.type !== "effect-done") return undefined;
  const type = before.pending[fact.effect]?.type;
  if (type === "collect") return (fact.result as EffectResult<"collect">).outcome;
  return type === "read-usage" ? (fact.result as EffectResult<"read-usage">).usage : undefined;
}

/** What one fact has changed in a plan. */
export function changesIn(before: Plan, fact: Fact, after: Plan): Entry[] {
  const earlier = new Map(itemsOf(before).map((item) => [item.id, item]));
  const added = after.children.filter(({ id }) => !earlier.has(id));
  const entries: (Entry | false | undefined)[] = [
    jobNews(before, fact, after),
    ...specNews(before, after),
    added.length > 0 && {
      kind: "plan",
      text: `planned ${count(added.length, "child", "children")}`,
      evidence: added.map(({ title }) => title).join("\n"),
    },
    ...itemsOf(after).map((item) => stopNews(after, item, earlier.get(item.id))),
    ...workNews(before, after),
    !before.end &&
      after.end !== undefined && { kind: "plan", text: `ended the plan as ${after.end}` },
  ];
  return entries.filter((entry) => entry !== false && entry !== undefined);
}

function jobNews(before: Plan, fact: Fact, after: Plan): Entry | undefined {
  const usd = after.spent.usd - before.spent.usd;
  const minutes = Math.ceil(after.spent.minutes - before.spent.minutes);
  const cost = `${dollars(usd)}, ${count(minutes, "runner minute")}`;
  const pending = fact.type === "effect-done" ? before.pending[fact.effect] : undefined;
  const item = itemsOf(before).find(({ id }) => id === pending?.item);
  if (fact.type === "effect-done" && item) {
    const job = (): string =>
      `the ${item.job?.kind ?? "dropped"} job${item.kind === "planning" || item.kind === "triage" ? "" : ` for ${plainName(before, item)}`}`;
    if (pending?.type === "dispatch") {
      const { runUrl } = fact.result as EffectResult<"dispatch">;
      return { kind: "job", text: `started ${job()}`, runUrl };
    }
    const outcome = pending?.type === "collect" && (fact.result as EffectResult<"collect">).outcome;
    if (outcome) {
      const { failure, runUrl } = outcome;
      return failure
        ? { kind: "failure", text: `saw ${job()} fail: ${cost}`, runUrl, evidence: failure.detail }
        : { kind: "job", text: `finished ${job()}: ${cost}`, runUrl };
    }
  }
  return usd > 0 || minutes > 0
    ? { kind: "job", text: `counted a dropped job: ${cost}` }
    : undefined;
}

function stopNews(plan: Plan, item: Item, was: Item | undefined): Entry | undefined {
  if (!item.stop || item.stop.cause === was?.stop?.cause) return undefined;
  const at = placeOf(plan, item);
  return {
    kind: "plan",
    text: `stopped at ${plainName(plan, item)}: ${plain(stopReason(item.stop))}`,
    at: at.number ? at : undefined,
  };
}

function workNews(before: Plan, after: Plan): Entry[] {
  const earlier = new Map(worksOf(before).map((work) => [work.id, work]));
  return worksOf(after).flatMap((work) => {
    const was = earlier.get(work.id);
    const { review, end, remarks } = work;
    const entries = remarks
      .filter(({ key, url }) => url && !was?.remarks.some((old) => old.key === key))
      .map(({ said, at }): Entry => ({
        kind: "person",
        by: said.author,
        text: "left a review comment",
        at,
        evidence: said.comment,
      }));
    if (review && review.runUrl !== was?.review?.runUrl)
      entries.push({
        kind: "plan",
        text: `reviewed ${plainName(after, work)}, with the verdict “${review.verdict.decision}”`,
        runUrl: review.runUrl,
        evidence: review.verdict.rationale,
      });
    if (end && !was?.end)
      entries.push({
        kind: "plan",
        text: `recorded ${plainName(after, work)} as ${end}`,
        at: placeOf(after, work),
      });
    return entries;
  });
}

function plainName(plan: Plan, item: Item): string {
  return plain(nameOf(plan, item));
}
