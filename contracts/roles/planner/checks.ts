import { foldersAbove, pathsOf, Territory } from "../../footprint.ts";
import { ancestors, cycles, type Graph } from "../../graph.ts";
import { textOf } from "../../probe.ts";
import { protectedMatcher } from "../../protected-paths.ts";
import { when, type Checkout, type Finding } from "../../role.ts";
import { combine, repoGraph, type Member } from "./combine.ts";
import type { PlannerTask, ProposedPlan } from "./contract.ts";
import { checkSpelling } from "./paths.ts";
import { checkVerifies } from "./requirements.ts";
import { meaningOf, nearlyIdentical } from "./similar.ts";

const MAX_POINTS = 20;
const DEFAULT_MAX_CHILDREN = 50;
const OVERLAP_NOTE_LENGTH = 40;

type Listed = Member & { at: number };

/** The plan that a proposal would lead to, and what is known around it. */
interface Draft {
  proposal: ProposedPlan;
  members: Member[];
  /** The members that this proposal is answerable for. */
  listed: Listed[];
  graph: Graph;
  ancestry: Map<string, Set<string>>;
  task?: PlannerTask;
  checkout?: Checkout;
}

/** Returns every finding at once, since each round with the planner costs time and money. */
export function checkPlan(
  proposal: ProposedPlan,
  task?: PlannerTask,
  checkout?: Checkout,
): Finding[] {
  const members = combine(proposal, task ?? { repos: [], mode: "new", current_children: [] });
  const graph = new Map(members.map(({ id, depends_on }) => [id, depends_on]));
  const ancestry = new Map(members.map(({ id }) => [id, new Set(ancestors(graph, id))]));
  const listed = members.filter((member): member is Listed => member.at !== undefined);
  const draft = { proposal, members, listed, graph, ancestry, task, checkout };
  return [
    checkSize,
    checkIds,
    checkOrder,
    checkChildren,
    checkPaths,
    checkSharedPaths,
    checkRepeatedCriteria,
    checkCoverage,
    checkVerifies,
    checkOverlap,
  ].flatMap((check) => check(draft));
}

function checkSize({ members, listed, task }: Draft): Finding[] {
  const limit = task?.max_children ?? DEFAULT_MAX_CHILDREN;
  const addsNothing = task?.mode === "add" && !task.prerequisite && listed.length === 0;
  return [
    ...when(
      members.length === 0 || addsNothing,
      "children",
      "is empty. Plan at least one child, or ask a question.",
    ),
    ...when(
      task?.prerequisite?.kind === "blocking" &&
        task.prerequisite.child !== undefined &&
        listed.length === 0,
      "children",
      `is empty, so ${task?.prerequisite?.child} would stay blocked. Plan what it needs, or list it again: with a dependency on the child that covers this, or with a body that says how to go on.`,
    ),
    ...when(
      members.length > limit,
      "children",
      `would make ${members.length} in all, and the limit is ${limit}. Merge some, or descope.`,
    ),
  ];
}

function checkIds({ proposal, task }: Draft): Finding[] {
  return proposal.children.flatMap(({ id, title, body, acceptance_criteria: criteria }, at) => {
    const current = task?.current_children.find((other) => other.id === id);
    const taken =
      current !== undefined && current.title !== title && (current.landed || task?.mode === "add");
    const rewritten =
      current?.landed === true &&
      JSON.stringify([current.body, current.acceptance_criteria]) !==
        JSON.stringify([body, criteria]);
    return [
      ...when(
        proposal.children.findIndex((other) => other.id === id) < at,
        `children[${at}].id`,
        `"${id}" is repeated. Give each child its own id.`,
      ),
      ...when(
        taken,
        `children[${at}].id`,
        `"${id}" belongs to "${current?.title}". Give new work a new id.`,
      ),
      ...when(
        rewritten && !taken,
        `children[${at}].id`,
        `"${id}" has landed, so new text for it would never be built. Leave it out, and plan the change as a child with a new id.`,
      ),
    ];
  });
}

function checkOrder({ members, listed, graph }: Draft): Finding[] {
  return [
    ...listed.flatMap(({ depends_on, at }) =>
      depends_on.flatMap((id) =>
        when(
          !graph.has(id),
          `children[${at}].depends_on`,
          `"${id}" is an unknown dependency: no child has that id.`,
        ),
      ),
    ),
    ...cycles(graph).map((ids) => ({
      field: "children",
      problem: `${ids.join(", ")} form a dependency cycle. Remove one of the dependencies.`,
    })),
    ...cycles(repoGraph(members)).map((repos) => ({
      field: "children",
      problem: `${repos.join(" and ")} each need code from the other, a cycle that leaves no order in which to merge them. Make dependencies between repositories run one way.`,
    })),
  ];
}

function checkChildren({ listed, task }: Draft): Finding[] {
  return listed.flatMap(
    ({
      at,
      repo,
      points,
      footprint,
      acceptance_criteria: criteria,
      priority_override: override,
    }) => {
      const field = `children[${at}]`;
      const unavailable = task?.other_repos.find((other) => other.repo === repo)?.unavailable;
      const repos = task?.repos ?? [];
      return [
        ...when(
          criteria.length === 0,
          `${field}.acceptance_criteria`,
          "is empty. Say how a reviewer can tell that the child is done.",
        ),
        ...when(
          pathsOf(footprint).length === 0,
          `${field}.footprint`,
          "is empty. List the paths that the child touches or creates.",
        ),
        ...when(
          points > MAX_POINTS,
          `${field}.points`,
          `is ${points}, and the most is ${MAX_POINTS}. Split the child.`,
        ),
        ...when(
          repos.length > 0 && !repos.includes(repo),
          `${field}.repo`,
          `${repo} is ${unavailable ? `not available: ${unavailable}` : "an unknown repository"}. Use one of: ${repos.join(", ")}.`,
        ),
        ...when(
          task !== undefined &&
            override !== undefined &&
            override.value > task.priority &&
            !override.reason,
          `${field}.priority_override.reason`,
          "is needed, because the priority is less urgent than the request's.",
        ),
      ];
    },
  );
}

function checkPaths({ members, listed, ancestry, task, checkout }: Draft): Finding[] {
  const home = task?.repos[0] ?? "";
  const matchers = new Map(
    (task?.other_repos ?? []).map(({ repo, protected_paths }) => [
      repo,
      protectedMatcher(protected_paths),
    ]),
  );
  const isProtectedAtHome = protectedMatcher(task?.protected_paths ?? []);
  const created = new Map(
    members.map((member) => [
      member,
      new Set(member.footprint.creates.flatMap((path) => [path, ...foldersAbove(path)])),
    ]),
  );

  return listed.flatMap((child) => {
    const field = `children[${child.at}].footprint`;
    const isProtected = matchers.get(child.repo) ?? isProtectedAtHome;
    const tree = child.repo === home ? checkout?.paths : checkout?.elsewhere?.get(child.repo);
    const earlier = members.filter(
      (other) =>
        other.repo === child.repo &&
        (other === child || other.landed || ancestry.get(child.id)?.has(other.id)),
    );
    const isMissing = (path: string): boolean =>
      tree?.has(path) === false && !earlier.some((other) => created.get(other)?.has(path));
    return [
      ...checkSpelling(child.footprint, field),
      ...pathsOf(child.footprint).flatMap((path) =>
        when(
          isProtected(path),
          field,
          `${path} is protected, and no agent may change it. Descope what needs it.`,
        ),
      ),
      ...child.footprint.touches.flatMap((path) =>
        when(
          isMissing(path),
          `${field}.touches`,
          `${path} does not exist, and no child that this one depends on creates it. Correct it, or move it to "creates".`,
        ),
      ),
    ];
  });
}

/** Pairs of children still to be built, of which the proposal is answerable for at least one. */
function pairsOf({ members }: Draft): [Member, Member][] {
  const open = members.filter(({ landed }) => !landed);
  return open.flatMap((a, at) =>
    open
      .slice(at + 1)
      .flatMap((b): [Member, Member][] =>
        a.at === undefined && b.at === undefined ? [] : [[a, b]],
      ),
  );
}

function checkSharedPaths(draft: Draft): Finding[] {
  const { members, ancestry } = draft;
  const territories = new Map(
    members.map((member) => [member, new Territory(pathsOf(member.footprint))]),
  );
  return pairsOf(draft).flatMap(([a, b]) => {
    const [first, second] = [territories.get(a), territories.get(b)];
    const ordered = ancestry.get(a.id)?.has(b.id) || ancestry.get(b.id)?.has(a.id);
    const shared =
      ordered || a.repo !== b.repo || !first || !second ? [] : first.sharedWith(second);
    return when(
      shared.length > 0,
      "children",
      `${a.id} and ${b.id} share ${shared.join(", ")} with no dependency between them. Make one depend on the other, or give the path to one.`,
    );
  });
}

function checkRepeatedCriteria(draft: Draft): Finding[] {
  const criteria = new Map(
    draft.members.map((member) => [
      member,
      member.acceptance_criteria.map(textOf).map((text) => ({ text, meaning: meaningOf(text) })),
    ]),
  );
  return pairsOf(draft).flatMap(([a, b]) => {
    const repeated = criteria
      .get(a)
      ?.find((one) =>
        criteria.get(b)?.some((other) => nearlyIdentical(one.meaning, other.meaning)),
      );
    return when(
      a.repo === b.repo && repeated !== undefined,
      "children",
      `${a.id} and ${b.id} have near-identical criteria: "${repeated?.text}". Give it to one, or say what differs.`,
    );
  });
}

function checkCoverage({ proposal, members, listed, task }: Draft): Finding[] {
  if (!task) return [];
  const criteria = task.acceptance_criteria;
  const satisfied = new Set(members.flatMap(({ satisfies }) => satisfies));
  const descoped = new Set(proposal.descoped.map(({ criterion }) => criterion));
  const unknown = (number: number, field: string): Finding[] =>
    when(
      number < 1 || number > criteria.length,
      field,
      criteria.length === 0
        ? `has ${number}, but the request lists no criteria. Remove this row, and say in "rationale" what you leave out.`
        : `has ${number}, but the request has ${criteria.length} criteria, counted from 1.`,
    );
  return [
    // In plain prose a planner finds criteria of its own, and how it numbers them does no harm.
    ...(criteria.length === 0
      ? []
      : listed.flatMap(({ satisfies, at }) =>
          satisfies.flatMap((number) => unknown(number, `children[${at}].satisfies`)),
        )),
    ...proposal.descoped.flatMap(({ criterion, follow_up: followUp }, at) => [
      ...when(
        typeof followUp === "string" && /^(none|no|n\/?a|tbd|yes|true|false|-)\.?$/i.test(followUp),
        `descoped[${at}].follow_up`,
        "names no issue. Give the title of one to file, or the number of one that exists.",
      ),
      ...unknown(criterion, `descoped[${at}].criterion`),
      ...when(
        satisfied.has(criterion),
        `descoped[${at}].criterion`,
        `${criterion} is also satisfied by a child. Choose one.`,
      ),
    ]),
    ...(task.mode === "add" ? [] : criteria).flatMap((text, at) =>
      when(
        !satisfied.has(at + 1) && !descoped.has(at + 1),
        "children",
        `criterion ${at + 1} ("${text}") is neither in a child's "satisfies" nor descoped.`,
      ),
    ),
  ];
}

function checkOverlap({ proposal, task }: Draft): Finding[] {
  const pulls = task?.open_work.flatMap(({ pull }) => (pull ? [`#${pull}`] : [])) ?? [];
  return when(
    pulls.length > 0 && (proposal.overlap_considered?.length ?? 0) < OVERLAP_NOTE_LENGTH,
    "overlap_considered",
    `needs at least ${OVERLAP_NOTE_LENGTH} characters on how this plan relates to the open pull requests ${pulls.join(", ")}.`,
  );
}
