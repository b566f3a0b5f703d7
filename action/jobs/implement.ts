import { isDeepStrictEqual } from "node:util";
import type { CommandFailure, Product } from "../../contracts/artifact.ts";
import type { ChangedPath } from "../../contracts/change.ts";
import type { JobOf } from "../../contracts/job.ts";
import { isQuestion, type Asked } from "../../contracts/role.ts";
import {
  implementer,
  isFinished,
  type Implementation,
  type ImplementerTask,
} from "../../contracts/roles/implementer/contract.ts";
import { attemptOf, gateFeedback, type Feedback } from "../../contracts/task.ts";
import { rejectionMessage } from "../../contracts/validate.ts";
import { runSetup, trySetup } from "../commands.ts";
import { Gate } from "../gate.ts";
import { Inbox } from "../inbox.ts";
import { failureOf } from "../job-stopped.ts";
import { runRole, type Inspection } from "../run-role.ts";
import type { Session } from "../session.ts";
import { checkObligations, placeSkeletons } from "../skeletons.ts";
import { Steering } from "../steering.ts";
import { discover } from "./discover.ts";

interface Work extends Product {
  result?: Implementation | Asked;
}

export async function implement(session: Session, job: JobOf<"implement">): Promise<Product> {
  // Earlier work on this task may be what broke the set-up, and then it is the agent's to fix.
  const broken = job.task.resumed ? await trySetup(session) : await runSetup(session);
  const discovery = job.discover ? await discover(session, job.task) : job.task.discovery;
  await placeSkeletons(session, job);

  const steering = new Steering(session);
  const inbox = new Inbox(steering, job.task.concerns);
  const { result, ...product } = await workUntilSettled(
    { ...session, inbox },
    new Gate(session, job.base),
    { ...job.task, discovery },
    broken ? [gateFeedback(broken)] : [],
    !broken && (job.gated || !job.task.resumed),
    async (report) => (isFinished(report) ? checkObligations(session, job) : []),
  )
    .catch((error: unknown): Work => ({ failure: failureOf(error) }))
    .finally(() => steering.stop());

  const { workspace } = session;
  const { files, findings, acceptable } = await workspace.pack(await workspace.change(), session);
  if (findings.length > 0) {
    return {
      failure: product.failure ?? { cause: "no-result", detail: rejectionMessage(findings) },
      change: await acceptable(),
    };
  }
  if (!result || isQuestion(result)) return { ...product, result, change: files };
  // A run that only answered a comment does not undo what the runs before it changed.
  const outcome = result.outcome === "noop" && files.length > 0 ? "done" : result.outcome;
  return {
    ...product,
    result: { ...result, outcome, replies: inbox.ownReplies },
    read: inbox.read,
    change: files,
  };
}

/** Runs the agent until the gate has nothing to send back and no feedback waits. */
async function workUntilSettled(
  session: Session & { inbox: Inbox },
  gate: Gate,
  first: ImplementerTask,
  setUp: readonly Feedback[],
  isGated: boolean,
  inspect: Inspection<Implementation>,
): Promise<Work> {
  const { inbox, workspace } = session;
  let task = first;
  /** The change that the gate need not see again. */
  let gated: ChangedPath[] | undefined = isGated ? [] : undefined;
  let failure: CommandFailure | undefined;
  let sentBack: Feedback | undefined;
  let wording: Pick<Implementation, "pr_title" | "pr_body"> = {};

  await inbox.steering.look();
  for (;;) {
    const concerns = inbox.brief([...setUp, ...(sentBack ? [sentBack] : [])]);
    const result = await runRole(session, implementer, { ...task, concerns }, inspect);
    const report = isQuestion(result) ? undefined : { ...wording, ...result };
    const finished = report && isFinished(report);
    if (report) {
      inbox.record(report.replies);
      wording = { pr_title: report.pr_title, pr_body: report.pr_body };
    }

    const interrupted = inbox.waiting.length > 0;
    if (finished && !interrupted && session.settings.gate.length > 0) {
      const change = await workspace.change();
      if (sentBack || !isDeepStrictEqual(change, gated)) {
        failure = await gate.run();
        sentBack = failure && gate.sendBack(failure);
        gated = change;
      }
    }
    await inbox.steering.look();
    if (inbox.waiting.length === 0 && !(finished && sentBack))
      return { result: report ?? result, gate_failure: finished ? failure : undefined };

    const history = [...task.history, ...(report ? [attemptOf(inbox.given, report)] : [])];
    task = { ...first, resumed: true, history };
  }
}
