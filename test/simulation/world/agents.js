import { protectedMatcher } from "../../../contracts/protected-paths.ts";
import {
  doneWith,
  investigation,
  triaged,
  plan,
  refunds,
  verdict,
  verifying,
} from "../../support/agent.js";
import { draftSpec, NO_FAULT } from "./specs.js";

/**
 * What each kind of job returns when all goes well. A script is given the `job`, its `task`, the
 * repository's `git`, and `write(path, text)`, which makes one file of a change.
 */
export const usualAgents = {
  plan: ({ task }) => ({ result: verifying(task, plan("a", "b")) }),
  spec: (run) => ({ result: draftSpec(run, refunds), notes: NO_FAULT }),
  amend: ({ task }) => ({
    result: {
      amended: task.scope.slice(0, 1).map(({ issue, body, acceptance_criteria }) => ({
        issue,
        body: `${body} Take care.`,
        acceptance_criteria,
      })),
    },
  }),
  survey: ({ job, git }) => ({ tree: { outline: [...git.files(job.commit).keys()] } }),
  recognize: () => ({ result: { actions: [], findings: [] } }),
  steward: () => ({ result: { summary: "All is well." } }),
  probe: () => ({ notes: { probe: { passed: true, log: "" } } }),
  implement({ job, task, write }) {
    const replies = task.concerns.map(({ id, comment }, at) => ({
      id,
      concern: at + 1,
      reply: { body: `Seen to: ${comment}`, resolved: true },
    }));
    return {
      result: {
        ...doneWith(task),
        replies: replies.map(({ concern, reply }) => ({ concern, ...reply })),
      },
      read: replies.flatMap(({ id, reply }) => (id ? [{ id, reply }] : [])),
      change: [write(task.footprint[0] ?? "plan.txt", `From job ${job.id}\n`)],
    };
  },
  review: ({ job, task }) => ({
    result: verdict(task, "merge"),
    notes: {
      panel: {
        reports: [
          ...(task.final || job.guest ? [{ name: "correctness" }] : []),
          ...(task.final ? [{ name: "second_opinion" }] : []),
        ],
        findings: [],
        unread: [],
        summarised: [],
      },
    },
  }),
  resolve({ job, git, write }) {
    const theirs = git.files(job.commit);
    const ours = git
      .changes(job.base, job.ours)
      .filter(({ path, after }) => after?.sha !== theirs.get(path)?.sha);
    const conflicts = ours
      .filter(({ path, before }) => before?.sha !== theirs.get(path)?.sha)
      .map(({ path }) => path);
    const isProtected = protectedMatcher(job.settings.protected_paths);
    const change = ours.map(({ path, before, after }) =>
      isProtected(path) && !conflicts.includes(path)
        ? { path, before, after, from_ours: true }
        : write(
            path,
            (conflicts.includes(path) ? git.text(theirs.get(path)) : "") + git.text(after),
          ),
    );
    if (conflicts.length === 0) return { change };
    return { change, result: { resolved_paths: conflicts }, notes: { conflicts } };
  },
  assemble: ({ task }) => ({
    result: {
      actions: [
        {
          kind: "refer_back_child",
          rationale: "Its file fails.",
          child: task.children[0].issue,
          concerns: ["Mend it."],
        },
      ],
    },
  }),
  triage: () => ({ result: triaged("nothing"), notes: { investigation } }),
  retitle: () => ({ result: { pr_title: "feat: add the files" } }),
};
