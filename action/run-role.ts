import { mkdir, mkdtemp } from "node:fs/promises";
import { join } from "node:path";
import { totalUsd, type Usage } from "../contracts/artifact.ts";
import type { ChangedFile } from "../contracts/change.ts";
import { renderPrompt } from "../contracts/prompt.ts";
import { isQuestion, type Asked, type Finding, type Role } from "../contracts/role.ts";
import type { Task } from "../contracts/task.ts";
import { validate, type Validation } from "../contracts/validate.ts";
import type { Ending, Engine } from "./engines/engine.ts";
import { readGuidance } from "./engines/guidance.ts";
import { engines } from "./engines/index.ts";
import { withSetAside } from "./engines/set-aside.ts";
import { JobStopped, unlessSilent } from "./job-stopped.ts";
import { logOutput } from "./log.ts";
import type { Session } from "./session.ts";
import { Submissions } from "./submissions.ts";

const MAX_SILENT_RUNS = 3;
const PAYLOAD_EXCERPT_BYTES = 500;

/** A job's own check of the files behind a valid result. */
export type Inspection<Result> = (
  result: Result,
  files: readonly ChangedFile[],
) => Promise<Finding[]>;

/** Runs one role until it submits a valid result. Throws `JobStopped` if it never does. */
export async function runRole<RoleTask extends Task, Result>(
  session: Session,
  role: Role<RoleTask, Result>,
  given: RoleTask,
  inspect?: Inspection<Result>,
): Promise<Result | Asked> {
  const { settings, inputs, workspace, signal, inbox, purse, fanOut } = session;
  const task = role.task.parse({ ...given, role: role.name });
  const { engine: name = settings.engine, model, effort } = settings.roles[role.name] ?? {};
  const [engine, { ModelProxy }, guidance] = await Promise.all([
    engines[name](),
    import("./proxy/model-proxy.ts"),
    readGuidance(inputs.defaultCheckout, role.name, settings.layers),
  ]);
  const prompt = renderPrompt(role, task, { delivery: engine.delivery, added: guidance.whole });
  const submissions = new Submissions((payload) => judge(session, role, task, payload, inspect));

  const usdLimit = fanOut?.usdLimit ?? settings.limits.usd_per_job;
  let lastLog = "";
  for (let silent = 0; silent < MAX_SILENT_RUNS && !submissions.exhausted.aborted;) {
    if (purse.spent >= usdLimit) throw outOfMoney(session, submissions);
    inbox?.rewind();
    const started = performance.now();
    const earlier = submissions.rejections.length;
    const scratch = await mkdtemp(join(inputs.folder, `${role.name}-`));
    const experiments = join(scratch, "work");
    await mkdir(experiments);
    if (inputs.transcripts) await mkdir(inputs.transcripts, { recursive: true });
    const proxy = await ModelProxy.start({
      environment: inputs.environment,
      provider: engine.provider,
      pricing: settings,
      purse,
      usdLimit,
    });
    let ending: Ending = { log: "" };
    try {
      ending = await withSetAside(session.repository, fanOut ? undefined : engine.setAside, () =>
        engine.run({
          role,
          task,
          prompt: session.foreign
            ? prompt
            : `${prompt}\n${workplace(session, engine, experiments)}\n`,
          model,
          effort,
          proxy,
          command: settings.agent_command,
          rejection: submissions.rejections.at(-1) ?? fanOut?.rejection,
          async submit(payload) {
            const known = inbox?.given.length ?? 0;
            const answer = await submissions.submit(payload);
            if (answer.accepted) inbox?.close(known);
            return answer;
          },
          inbox,
          cwd: workspace.path,
          foreign: session.foreign ? { trustedFolder: inputs.defaultCheckout } : undefined,
          scratch,
          experiments,
          transcript:
            inputs.transcripts && join(inputs.transcripts, `${session.nextRun()}-${role.name}.log`),
          toolCache: inputs.toolCache,
          browser: session.browser,
          ...session.sandbox.agent(
            session,
            role,
            scratch,
            name === "command" ? settings.agent_command : undefined,
          ),
          runnerEnv: inputs.environment,
          signal: AbortSignal.any([signal, proxy.stopped, submissions.exhausted]),
        }),
      );
    } finally {
      // However the run ended, what it spent is on record.
      await proxy.close();
      const usage = higher(proxy.account.usage, settings.limits.usd_per_plan, ending.usage);
      purse.pay(usage.usd - proxy.account.usage.usd);
      session.runs.push({
        ...usage,
        role: role.name,
        engine: name,
        seconds: (performance.now() - started) / 1000,
        rejections: submissions.rejections.slice(earlier),
        coercions: submissions.accepted?.coercions ?? [],
        added_text: guidance.forRole,
      });
    }
    const rejections = submissions.rejections.slice(earlier);
    const unpriced = [...proxy.account.unpriced].map(
      (one) =>
        `${one} has no known price, so it was charged by tokens. The setting \`prices\` can give it one.`,
    );
    logOutput(role.name, [ending.log, ...rejections, ...unpriced].join("\n"));

    if (submissions.accepted) return submissions.accepted.result;
    signal.throwIfAborted();
    const stop: JobStopped | undefined =
      proxy.stopped.reason ?? (rejections.length === 0 ? proxy.fault : undefined);
    if (stop) throw stop.kind === "spend-limit" ? outOfMoney(session, submissions, unpriced) : stop;
    if (rejections.length === 0) silent += 1;
    lastLog = ending.log;
    if (fanOut) break;
  }
  throw new JobStopped(
    "no-result",
    describeSilence(role, submissions, lastLog),
    submissions.lastPayload,
  );
}

/** For a role that the job can do without. If it gives no result, that is recorded as a gap. */
export async function consult<RoleTask extends Task, Result>(
  session: Session,
  role: Role<RoleTask, Result>,
  task: RoleTask,
  tolerate = unlessSilent,
): Promise<Result | Asked | undefined> {
  const result = await runRole(session, role, task).catch(tolerate);
  if (result === undefined)
    session.notes.gaps = [...new Set([...(session.notes.gaps ?? []), role.name])];
  return result;
}

async function judge<RoleTask extends Task, Result>(
  { workspace, settings, inputs, elsewhere, inbox }: Session,
  role: Role<RoleTask, Result>,
  task: RoleTask,
  payload: unknown,
  inspect?: Inspection<Result>,
): Promise<Validation<Result>> {
  const change = role.writes ? await workspace.change() : [];
  const concerns = inbox?.numbered ?? task.concerns;
  const validation = await workspace.checkAgainstTree((paths) =>
    validate(role, payload, { ...task, concerns }, { paths, change, elsewhere }),
  );
  if (change.length === 0 && !inspect) return validation;
  const { files, findings } = await workspace.pack(change, { settings, inputs });
  if (inspect && validation.ok && !isQuestion(validation.result))
    findings.push(...(await inspect(validation.result, files)));
  if (findings.length === 0) return validation;
  return { ok: false, findings: [...(validation.ok ? [] : validation.findings), ...findings] };
}

/** Last in the prompt, since the folder differs from run to run. */
function workplace({ fanOut }: Session, { setAside }: Engine, experiments: string): string {
  return [
    "# Experiments",
    `You may run experiments in your shell. Keep their files in \`${experiments}\`, which is no part of the change.`,
    ...(fanOut
      ? [
          "Other agents are reading the same checkout. Change nothing in it: to try an edit, copy what you need to that folder.",
        ]
      : []),
    ...(setAside
      ? [
          `Any ${setAside.join(" or ")} is set aside while you work. Leave it so, although git shows it as deleted.`,
        ]
      : []),
  ].join("\n\n");
}

/**
 * An agent can add to its bill, as when it pays a provider that the proxy does not see. It cannot
 * lower it, nor claim so much that it uses up every other plan's day.
 */
function higher(metered: Usage, mostUsd: number, claimed: Usage = metered): Usage {
  const reported = { ...claimed, usd: Math.min(claimed.usd, mostUsd) };
  const fields = Object.keys(metered) as (keyof Usage)[];
  return Object.fromEntries(
    fields.map((field) => [field, Math.max(metered[field], reported[field])]),
  ) as Usage;
}

function outOfMoney(
  { runs }: Session,
  { rejections, lastPayload }: Submissions<unknown>,
  notes: readonly string[] = [],
): JobStopped {
  const lines = [`The job spent $${totalUsd(runs).toFixed(2)}.`, ...notes, ...rejections.slice(-1)];
  return new JobStopped("spend-limit", lines.join("\n"), lastPayload);
}

function describeSilence(role: Role, submissions: Submissions<unknown>, log: string): string {
  const rejection = submissions.rejections.at(-1);
  if (rejection === undefined) {
    return `The ${role.name} ran ${MAX_SILENT_RUNS} times and submitted nothing. Its last output:\n${log.slice(-2000)}`;
  }
  const { lastPayload } = submissions;
  const payload = typeof lastPayload === "string" ? lastPayload : JSON.stringify(lastPayload);
  const excerpt = Buffer.from(payload).toString("utf8", 0, PAYLOAD_EXCERPT_BYTES);
  return `The ${role.name} gave no valid result. ${rejection}\n\nIts last submission began:\n${excerpt}`;
}
