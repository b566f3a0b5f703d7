import { WORKFLOW_PATH } from "../../contracts/job.ts";
import { SETTINGS_PATH } from "../../contracts/settings.ts";
import { clip, count, fence } from "../../contracts/text.ts";
import type { Item, Plan } from "../flow/plan.ts";
import type { Stop } from "../flow/stop.ts";
import { AFTER_GAP, coverageOf, gapList } from "./coverage.ts";
import { dollars, nameOf } from "./links.ts";
import { blocks, bullets, code, codeBlock, fit, inline, prose, section } from "./markdown.ts";
import { UPGRADE_TITLE } from "./upkeep.ts";

export interface Explanation {
  /** Completes "Planloom stopped at ...:". */
  cause: string;
  detail?: string;
  next: string;
}

const RETRY = "comment `/retry`";
const STEER = "`/refer-back <text>`";
const REPLAN = "`/replan <text>`";
const SETTINGS = `\`${SETTINGS_PATH}\``;

export function stopMessage(plan: Plan, item: Item, stop: Stop): string {
  const runUrl = "runUrl" in stop ? stop.runUrl : undefined;
  const notes = [
    "kept" in stop &&
      stop.kept &&
      "The unfinished change is kept, and the next job starts from it.",
    runUrl && `[See the run](${runUrl}).`,
  ];
  return blocks(
    `@${plan.startedBy} ${stopSummary(plan, item, stop)}`,
    notes.filter(Boolean).join(" "),
    `**Next:** ${explain(stop).next}`,
  );
}

export function stopSummary(plan: Plan, item: Item, stop: Stop): string {
  const detail = stopDetail(stop);
  return blocks(
    `Planloom stopped at ${nameOf(plan, item)}: ${stopReason(stop)}`,
    detail && fit(detail, item.lastRunUrl, 60_000),
  );
}

export function stopDetail(stop: Stop): string {
  const diagnosis = "diagnosis" in stop && stop.diagnosis;
  const proposal = "proposal" in stop && stop.proposal;
  return blocks(
    explain(stop).detail,
    diagnosis &&
      `**The implementer's diagnosis** (${diagnosis.kind}): ${inline(diagnosis.evidence, 2000)} It suggests: ${inline(diagnosis.suggested_action, 1000)}`,
    proposal && `## ${stop.cause === "approval" ? "The plan" : "The last proposal"}\n\n${proposal}`,
  );
}

export function letterAt(at: number): string {
  return (at + 10).toString(36).toUpperCase();
}

export function lettered(options: readonly string[], limit: number): string {
  return bullets(
    options.slice(0, 26).map((one, at) => `**${letterAt(at)}.** ${inline(one, limit)}`),
  );
}

export function stopReason(stop: Stop): string {
  return explain(stop).cause;
}

export function explain(stop: Stop): Explanation {
  const detail = "detail" in stop && stop.detail ? codeBlock(clip(stop.detail, 10_000)) : undefined;
  switch (stop.cause) {
    case "empty-request":
      return {
        cause: "the request is empty.",
        next: `describe in the issue what you want, then ${RETRY}.`,
      };
    case "restored":
      return {
        cause:
          "GitHub shows work that Planloom's database does not, as after a restore from a backup.",
        next: "comment `/resume` to go on from the issues, branches and pull requests that exist, or `/cancel`. Earlier commands are not repeated, so give again any that you still want.",
      };
    case "settings":
      return {
        cause: `${SETTINGS} has errors.`,
        detail: codeBlock(stop.errors),
        next: `fix the file on the default branch, then ${RETRY}.`,
      };
    case "permissions":
      return {
        cause: `the App lacks permissions that it needs: ${stop.missing.join(", ")}.`,
        next: `have an owner grant them in the App's installation settings, then ${RETRY}.`,
      };
    case "no-workflow":
      return {
        cause: `the workflow file \`${WORKFLOW_PATH}\` is missing.`,
        detail: blocks(
          stop.refusal && `Planloom could not propose it: ${inline(stop.refusal, 1000)}`,
          stop.workflow && fence(stop.workflow, "yaml"),
        ),
        next: `commit the above as that file on the default branch, then ${RETRY}. Your CI will run agents' code with its secrets. To approve each change first, also set \`hold_code: true\` in ${SETTINGS}.`,
      };
    case "workflow-disabled":
      return {
        cause: "the Planloom workflow is disabled, or GitHub does not list it.",
        next: `allow Actions in the repository and enable the workflow on its Actions tab, then ${RETRY}.`,
      };
    case "model-key":
      return {
        cause: "the job has no working model key.",
        detail,
        next: `set the engine's Actions secret in the repository or its organisation (\`ANTHROPIC_API_KEY\` for Claude Code, \`OPENAI_API_KEY\` for Codex, \`GEMINI_API_KEY\` for Gemini CLI), then ${RETRY}.`,
      };
    case "refused":
    case "duplicate":
      return {
        cause: "the Action refused the job.",
        detail,
        next: `correct \`${WORKFLOW_PATH}\`, then ${RETRY}.`,
      };
    case "version":
      return {
        cause: "the workflow pins another version of the Action than the App needs.",
        detail,
        next: `merge Planloom's pull request “${UPGRADE_TITLE}”, which may have to be reopened, then ${RETRY}.`,
      };
    case "onboarding":
      if (stop.firstRun === "running")
        return {
          cause: "the first run in this repository, which uses no model, has not ended yet.",
          next: `wait. This starts by itself once that run passes. It reports on #${stop.pull}.`,
        };
      return stop.firstRun === "failed"
        ? {
            cause: `the first run in this repository, which used no model, has failed. #${stop.pull} says why.`,
            next: `do what it says there, and this starts by itself once that run passes. To start all the same, ${RETRY}.`,
          }
        : {
            cause: "Planloom is not set up in this repository yet.",
            next: `review and merge #${stop.pull}. This then starts by itself, once \`setup\` and the gate have passed a run with no model. If that pull request was closed, ${RETRY} for a new one.`,
          };
    case "gate":
      return {
        cause: "the gate fails on the default branch.",
        detail,
        next: `fix the cause, or \`gate\` in ${SETTINGS}.`,
      };
    case "setup":
      return {
        cause: "a `setup` command failed.",
        detail,
        next: `fix the cause, or \`setup\` in ${SETTINGS}, then ${RETRY}.`,
      };
    case "qa-start":
      return {
        cause: "QA could not start the app or the browser.",
        detail,
        next: `fix the cause, or \`qa\` in ${SETTINGS}, then ${RETRY}.`,
      };
    case "reference":
      return {
        cause: "the reference implementation is missing.",
        detail,
        next: `add it to the default branch, or correct \`reference\` in ${SETTINGS}, then ${RETRY}.`,
      };
    case "time-limit":
      return {
        cause: "the job reached its time limit.",
        detail,
        next: `${RETRY} to go on. \`limits.job_minutes\` in ${SETTINGS} sets the limit.`,
      };
    case "spend-limit":
      return {
        cause: "the job reached its spending limit.",
        detail,
        next: `${RETRY} to go on. \`limits.usd_per_job\` in ${SETTINGS} sets the limit.`,
      };
    case "no-result":
      return {
        cause: "the agent gave no valid result.",
        detail,
        next: `${RETRY} to run it again${stop.proposal ? `, or ${REPLAN} to steer it` : ""}.`,
      };
    case "blocked":
      return {
        cause: "the work cannot start.",
        detail,
        next: `remove the obstacle and ${RETRY}, or change the plan with ${REPLAN}.`,
      };
    case "unmergeable":
      return {
        cause: "it has a conflict that no agent may settle.",
        detail,
        next: `merge its target into its branch yourself, and the work goes on; or change the plan with ${REPLAN}.`,
      };
    case "sandbox":
      return {
        cause: "the job's sandbox cannot start.",
        detail,
        next: `see to that on the runner, then ${RETRY}.`,
      };
    case "provider":
      return {
        cause: "the model's provider keeps refusing requests.",
        detail,
        next: `check its status and your account's limits, then ${RETRY}.`,
      };
    case "approval":
      return {
        cause: "the plan needs your approval.",
        detail: blocks(...stop.reasons),
        next: `comment \`/approve\` to start, or ${REPLAN} for another plan.`,
      };
    case "spec-approval":
      return {
        cause: `version ${stop.version} of the spec needs your approval.`,
        detail: stop.view,
        next: `comment \`/approve\` to have it planned and built, or ${REPLAN} to have it changed.${stop.unchecked ? ` To have it checked again, ${RETRY}.` : ""}`,
      };
    case "spec-conflict":
      return {
        cause: `version ${stop.version} of the spec contradicts itself, so no system can meet it.`,
        detail: stop.view,
        next: `say which requirement should give way with ${REPLAN}, or ${RETRY} to have it revised again.`,
      };
    case "spec-defect":
      return {
        cause: `its implementer finds fault with ${inline(stop.requirements.join(", "))}, and the spec's drafter changed nothing.`,
        detail: prose(stop.evidence),
        next: `change the spec with ${REPLAN}, or ${RETRY} to have it built as it is.`,
      };
    case "duplicate-request":
      return {
        cause: "this looks like work that is already under way.",
        detail: bullets(
          stop.duplicates.map(({ issue, overlap }) => `#${issue}: ${inline(overlap, 500)}`),
        ),
        next: "close this issue, or comment `/approve` to plan it anyway.",
      };
    case "plan-defect":
      return {
        cause: `it cannot be built as planned (${stop.report.defect}), and the right scope is unclear.`,
        detail: blocks(
          bullets(stop.report.criteria.map((criterion) => inline(String(criterion), 1000))),
          prose(stop.report.evidence),
          stop.neighbours.length > 0 && `**Next to it in the plan:** ${stop.neighbours.join(", ")}`,
          `**Recommended:** ${inline(stop.report.correction, 4000)}`,
        ),
        next: `change the plan with ${REPLAN}, or ${RETRY} to have it tried as it is.`,
      };
    case "detours":
      return {
        cause: "the implementer keeps finding that the plan lacks something.",
        detail: prose(stop.summary),
        next: `change the plan with ${REPLAN}, or ${RETRY} to let it go on.`,
      };
    case "unprobed":
      return {
        cause: "the spec gives it no probe, so Planloom cannot check it.",
        next: "check it yourself, then close this issue.",
      };
    case "probe":
      return {
        cause: "it failed on the merged code.",
        detail,
        next: `fix the cause and ${RETRY}, or close this issue.`,
      };
    case "crash":
      return { cause: "the job failed.", detail, next: `${RETRY} to run it again.` };
    case "run-failed":
      return {
        cause: "the workflow run failed without leaving a result.",
        detail,
        next: `look for the cause in the run's log, then ${RETRY}.`,
      };
    case "run-cancelled":
      return { cause: "the workflow run was cancelled.", next: `${RETRY} to run it again.` };
    case "bad-artifact":
      return {
        cause: "the job's artifact cannot be used.",
        detail,
        next: `${RETRY} to run it again.`,
      };
    case "github":
      return {
        cause: "GitHub refused a request.",
        detail,
        next: `remove the obstacle, then ${RETRY}.`,
      };
    case "plan-budget":
      return {
        cause: `the plan has reached its budget of ${stop.resource === "usd" ? dollars(stop.cap) : count(stop.cap, "runner minute")}.`,
        next: `its work is kept. Comment \`/resume\` to allow \`limits.${stop.resource}_per_plan\` once more, or \`/resume <number>\` to set the new cap.`,
      };
    case "refer-backs":
      return {
        cause: `concerns remain after ${count(stop.used, "refer-back")}.`,
        detail: bullets(stop.concerns.map((concern) => inline(concern, 1000))),
        next: `${RETRY} for a new budget, or give directions with ${STEER} on its issue or pull request.`,
      };
    case "qa":
      return {
        cause: "QA still fails in its last round.",
        detail: bullets(stop.concerns.map((concern) => inline(concern, 1000))),
        next: `${RETRY} for one more fix, which the final review judges with no further QA, or give directions with ${STEER} on its issue or pull request.`,
      };
    case "no-change":
      return {
        cause: "the implementer changed nothing in its last cycle.",
        detail: prose(stop.summary),
        next: `${RETRY} to have it reviewed again as it is, or give directions with ${STEER} on its issue or pull request.`,
      };
    case "review-gap":
      return {
        cause: "its review has a gap, and so cannot approve.",
        detail: blocks(coverageOf({ panel: stop }), gapList(stop)),
        next: AFTER_GAP,
      };
    case "escalated":
      return {
        cause: "the reviewer needs a person's decision.",
        detail: prose(stop.rationale),
        next: `give directions with ${STEER} on its issue or pull request, or ${RETRY} for a new review.`,
      };
    case "question":
      return {
        cause: `the agent asks question ${stop.number}.`,
        detail: blocks(prose(stop.text), lettered(stop.options, 1000)),
        next: `comment \`/answer ${stop.number} <${stop.options.length > 0 ? "letter or " : ""}text>\`.`,
      };
    case "conflict":
      return {
        cause: `it keeps coming into conflict with ${code(stop.branch)}.`,
        next: `${RETRY} to have that merged again.`,
      };
    case "assembly":
      return {
        cause: "the assembly fixer could not repair it.",
        detail: blocks(
          detail,
          section("What was tried", bullets(stop.tried.map((one) => inline(one, 1000)))),
        ),
        next: `give directions with ${STEER}, or ${RETRY}.`,
      };
    case "default-branch":
      return {
        cause: `the default branch has a fault of its own, filed as ${stop.issue}.`,
        detail: prose(stop.reason),
        next: `fix that issue, or label it \`planloom\` to have it fixed. This plan goes on by itself once it is closed, or at once if you ${RETRY}.`,
      };
    case "capability-gap":
      return {
        cause: `it needs something that no agent here can do, filed as ${stop.issue}.`,
        detail: prose(stop.reason),
        next: `see to that issue, then ${RETRY}.`,
      };
    case "orphaned":
      return {
        cause: stop.because
          ? `it depends on ${stop.dependency}, but ${stop.because}.`
          : `it depends on ${stop.dependency}, which was taken out of the plan.`,
        next: `${RETRY} to have it built without that, close its issue to drop it too, or change the plan with ${REPLAN}.`,
      };
    case "overdue":
      return {
        cause: `the plan has been at work for more than ${count(stop.days, "day")}.`,
        detail: blocks("It is waiting for:", bullets(stop.waitsFor)),
        next: `see to that, then ${RETRY} to give it as long again; or \`/cancel\`.`,
      };
    case "branch-deleted":
      return {
        cause: `the branch ${code(stop.branch)} was deleted.`,
        next: `${RETRY} to put it back and go on. Closing this issue cancels the plan.`,
      };
    case "retargeted":
      return {
        cause: `its pull request no longer goes to ${code(stop.branch)}.`,
        next: "change its base back, and the work goes on. Closing its issue drops it.",
      };
    case "merge-refused":
      return {
        cause: "GitHub refused to merge it.",
        detail,
        next: `meet or lift that rule, then ${RETRY}.`,
      };
    case "pull-closed":
      return {
        cause: "its pull request was closed.",
        next: `reopen it, or ${RETRY} for a new one. Closing this issue cancels the plan.`,
      };
    case "nothing-to-merge":
      return {
        cause: "nothing needed to change, so there is nothing to merge.",
        detail: bullets(stop.reasons.map((reason) => inline(reason, 2000))),
        next: `close this issue, or say what is missing with ${REPLAN}.`,
      };
    case "title":
      return {
        cause: "a check keeps refusing the pull request's title.",
        detail: bullets(stop.refused.map((title) => inline(title))),
        next: `edit the title, then ${RETRY}.`,
      };
  }
}
