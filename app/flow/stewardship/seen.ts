import type { SeenItem } from "../../../contracts/stewardship.ts";
import { plain } from "../../views/markdown.ts";
import { planState, workState } from "../../views/states.ts";
import { stopReason } from "../../views/stops.ts";
import { priorityFor } from "../jobs/slots.ts";
import { dependenciesOf, itemsOf, worksOf } from "../lookup.ts";
import type { Item, Plan } from "../plan.ts";
import { digest } from "../show.ts";
import type { Child, Work } from "../work-state.ts";

/**
 * The request, then each child that has an issue beside it. An issue's number means nothing in
 * another repository, and what happens there may be private, so such children are left out.
 */
export function seenItems(plan: Plan): SeenItem[] {
  const children = plan.children.filter((child) => issueOf(plan, child));
  return [seenRequest(plan), ...children.map((child) => seenChild(plan, child))];
}

/** The issue through which an item is acted on: its own, or else the request. */
export function seenItemOf(plan: Plan, item: Item): SeenItem {
  return item.kind === "child" && issueOf(plan, item) ? seenChild(plan, item) : seenRequest(plan);
}

/** The issues that a piece of work waits for in its own repository. */
export function awaitedIssues(plan: Plan, work: Work): number[] {
  const siblings = work.kind === "child" ? dependenciesOf(plan, work) : [];
  return [
    ...siblings.flatMap(({ repo, issue, end }) =>
      repo === work.repo && issue && !end ? issue.number : [],
    ),
    ...work.waitsFor.flatMap(({ number, merged }) => (merged ? [] : number)),
  ];
}

function issueOf({ request }: Plan, { repo, issue }: Child): number | undefined {
  return repo === request.repo ? issue?.number : undefined;
}

function seenRequest(plan: Plan): SeenItem {
  const { request, planning, children } = plan;
  const own = itemsOf(plan).filter((item) => item.kind !== "child" || !issueOf(plan, item));
  const stop = own.find((item) => item.stop && item.repo === request.repo)?.stop;
  const waits = worksOf(plan).flatMap(({ repo, end, waitsFor }) =>
    repo === request.repo && !end ? waitsFor.map(({ number }) => number) : [],
  );
  return {
    issue: request.number,
    request: request.number,
    version: versionOf(plan, [
      [request.title, request.body, plan.merged, plan.spec?.binding?.version],
      planning.orders.map(({ kind, directions }) => [kind, directions]),
      itemsOf(plan).map(({ stop, stoppedAt }) => stop && [stop, stoppedAt]),
      // A child's progress is no news about the request, short of its end.
      children.map((child) => termsOf(plan, child)),
      worksOf(plan).map((work) => own.includes(work) && [termsOf(plan, work), progressOf(work)]),
    ]),
    title: request.title,
    state: planState(plan),
    stopped_because: stop && plain(stopReason(stop)),
    priority: priorityFor(plan),
    waits_for: [...new Set(waits)],
  };
}

function seenChild(plan: Plan, child: Child): SeenItem {
  const { stop, stoppedAt } = child;
  const orders = plan.planning.orders.filter((order) =>
    order.kind === "amend" ? order.work === child.id : order.kind === "replan",
  );
  return {
    issue: issueOf(plan, child) ?? 0,
    request: plan.request.number,
    version: versionOf(plan, [
      termsOf(plan, child),
      progressOf(child),
      stop && [stop, stoppedAt],
      orders.length,
    ]),
    title: child.title,
    state: workState(child),
    stopped_because: stop && plain(stopReason(stop)),
    priority: child.priority ?? priorityFor(plan),
    waits_for: awaitedIssues(plan, child),
  };
}

function versionOf(plan: Plan, particulars: unknown[]): string {
  const { id, end, closed, paused, oversight } = plan;
  const shared = [id, end, !closed, !paused, priorityFor(plan), oversight?.commands.plan];
  return digest([shared, particulars]).slice(0, 10);
}

/** What a piece of work is to do, and what people have said of it. */
function termsOf(plan: Plan, work: Work): unknown[] {
  return [
    [work.id, work.title, work.body, work.criteria, work.end, !work.paused],
    work.kind === "child" && [work.dependsOn, work.priority, !work.closed],
    work.waitsFor.map(({ number }) => number),
    work.remarks.flatMap(({ key, version, quiet }) => (quiet ? [] : [key, version])),
    plan.oversight?.commands[work.id],
  ];
}

/** How stopped work is shown depends on who is looking into it, which changes nothing about it. */
function progressOf(work: Work): unknown[] {
  return [work.revision?.version, work.stop ? "stopped" : workState(work)];
}
