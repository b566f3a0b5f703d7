import { repoOf } from "../flow/lookup.ts";
import { putCheck, readChecks, rerunFailed } from "../github/checks.ts";
import {
  addComment,
  closeIssue,
  editIssue,
  fileIssue,
  fileUnlessOpen,
  linkBlocker,
  readIssue,
} from "../github/issues.ts";
import { dequeue } from "../github/merging.ts";
import { editPull, inspectPull, markReady, openPull } from "../github/pulls.ts";
import { branchHandlers } from "./branches.ts";
import { collect, readUsage } from "./collect.ts";
import type { Handlers } from "./context.ts";
import { conversationHandlers } from "./conversation.ts";
import { dispatchHandlers } from "./dispatch.ts";
import { findWork } from "./find-work.ts";
import { land } from "./land.ts";
import { lessonHandlers } from "./lessons.ts";
import { locate } from "./locate.ts";
import { checkPrerequisite } from "./prerequisite.ts";
import { checkProbe } from "./probe.ts";
import { readNeighbour } from "./read-repository.ts";
import { showHandlers } from "./show.ts";
import { signalHandlers } from "./signals.ts";
import { findUngenerated, readTests } from "./spec-tests.ts";
import { deskHandlers } from "./upkeep/desk.ts";
import { readHome, upkeepHandlers } from "./upkeep/handlers.ts";
import { notebookHandlers } from "./upkeep/notebook.ts";
import { remedyHandlers } from "./upkeep/remedies.ts";
import { postVerdict } from "./verdict.ts";
import { writeSpec } from "./write-spec.ts";

export const handlers: Handlers = {
  ...dispatchHandlers,
  ...branchHandlers,
  ...conversationHandlers,
  ...showHandlers,
  ...upkeepHandlers,
  ...notebookHandlers,
  ...remedyHandlers,
  ...signalHandlers,
  ...deskHandlers,
  ...lessonHandlers,
  "write-spec": writeSpec,
  collect,
  locate,
  "find-work": findWork,
  "read-usage": readUsage,
  wake: () => Promise.resolve(),
  "read-repo": readHome,
  "read-neighbour": readNeighbour,
  "check-prerequisite": checkPrerequisite,
  "check-probe": checkProbe,
  async "solve-spec"(context, { version, spec, bound }) {
    const [findings, ungenerated] = await Promise.all([
      context.solve(spec),
      findUngenerated(context, spec, bound),
    ]);
    return { version, findings, ungenerated };
  },

  "file-issue": ({ client, once }, issue) => fileIssue(client, issue, once),
  "link-blocker": ({ client }, { number, blockerId, linked }) =>
    linkBlocker(client, number, blockerId, linked),
  "edit-issue": ({ client }, { number, ...fields }) => editIssue(client, number, fields),
  async "file-follow-up"({ client, once }, { criterion, existing, ...issue }) {
    const linked = existing && (await readIssue(client, existing))?.open;
    return { criterion, number: linked ? existing : (await fileIssue(client, issue, once)).number };
  },
  "file-fault": async ({ client }, { key, title, body, ...fault }) => ({
    ...fault,
    number: await fileUnlessOpen(client, key, { title, body }),
  }),
  "post-proposal": async ({ client, once }, { job, number, body }) => ({
    job,
    commentId: await addComment(client, number, body, once),
  }),
  "post-clearance": async ({ client, once }, { codes, number, body }) => ({
    codes,
    commentId: await addComment(client, number, body, once),
  }),
  "close-issue": ({ client }, { number, reason }) => closeIssue(client, number, reason),
  async comment({ client, once }, { number, body }) {
    await addComment(client, number, body, once);
  },

  "open-pull": ({ client, once }, { askedAt, ...pull }) =>
    openPull(client, pull, once.again ? askedAt : undefined),
  "inspect-pull": ({ client }, { number }) => inspectPull(client, number),
  dequeue: ({ client }, { nodeId }) => dequeue(client, nodeId),
  "mark-ready": ({ client }, { nodeId }) => markReady(client, nodeId),
  "close-pull": ({ client }, { number }) => editPull(client, number, { state: "closed" }),
  async "retitle-pull"({ client }, { number, title }) {
    await editPull(client, number, { title });
    return { title };
  },
  "read-tests": readTests,
  "read-checks": async ({ client, plan, slug }, { head }) => ({
    head,
    checks: await readChecks(client, head, repoOf(plan, { repo: slug }).defaultBranch),
  }),
  rerun: async ({ client }, run) => ({ id: run.id, started: await rerunFailed(client, run) }),

  "post-review": postVerdict,
  land,

  "show-check": async ({ client, once }, { head, check, checkId }) => ({
    name: check.name,
    id: await putCheck(client, head, check, checkId, once),
  }),
};
