import pLimit from "p-limit";
import { isQuestion, type Role } from "../../contracts/role.ts";
import type { Task } from "../../contracts/task.ts";
import { engines } from "../engines/index.ts";
import { withSetAside } from "../engines/set-aside.ts";
import { failureOf, JobStopped } from "../job-stopped.ts";
import { runRole, type Inspection } from "../run-role.ts";
import type { Session } from "../session.ts";

/** Each is a process of some hundred megabytes, and the smallest hosted runner has 7 GB. */
const AGENTS_AT_ONCE = 8;

const GAPS: Partial<Record<JobStopped["kind"], string>> = {
  "no-result": "It gave no valid report in two runs.",
  "spend-limit": "Its share of limits.usd_per_job was spent.",
  "time-limit": "Its share of limits.job_minutes was used up.",
};

/** An agent's result, or else why there is none, and whatever it last sent. */
export type Report<Result> =
  | { result: Result; gap?: undefined }
  | { result?: undefined; gap: string; partial: unknown };

export type Ask = <RoleTask extends Task, Result>(
  role: Role<RoleTask, Result>,
  task: RoleTask,
  inspect?: Inspection<Result>,
) => Promise<Report<Result>>;

/** How much of the job's remaining time and money some agents may use. The rest is for later ones. */
export interface Share {
  time: number;
  money: number;
}

/**
 * Lets `work` run read-only agents side by side. They share the checkout, which is put back as it
 * was when the last one ends.
 */
export async function sideBySide<Result>(
  session: Session,
  roles: readonly Role[],
  share: Share,
  work: (ask: Ask) => Promise<Result>,
): Promise<Result> {
  const { settings, repository, workspace, purse } = session;
  const inUse = await Promise.all(
    roles.map(({ name }) => engines[settings.roles[name]?.engine ?? settings.engine]()),
  );
  const setAside = inUse.flatMap((engine) => engine.setAside ?? []);

  const timeUp = new AbortController();
  const timer = setTimeout(
    () => timeUp.abort(new JobStopped("time-limit", "Its time is up.")),
    share.time * (session.endsAt - Date.now()),
  );
  const signal = AbortSignal.any([session.signal, timeUp.signal]);
  const usdLimit = purse.spent + share.money * (settings.limits.usd_per_job - purse.spent);
  const limit = pLimit(AGENTS_AT_ONCE);
  const ask: Ask = (role, task, inspect) =>
    limit(() => report({ ...session, signal, fanOut: { usdLimit } }, role, task, inspect));

  const result = await withSetAside(repository, setAside.length > 0 ? setAside : undefined, () =>
    workspace.asExperiment(() => work(ask)),
  ).finally(() => clearTimeout(timer));
  session.signal.throwIfAborted();
  return result;
}

/** Never throws, so that one agent's failure costs no other's report. */
async function report<RoleTask extends Task, Result>(
  session: Session & Required<Pick<Session, "fanOut">>,
  role: Role<RoleTask, Result>,
  task: RoleTask,
  inspect?: Inspection<Result>,
  earlier?: { partial: unknown },
): Promise<Report<Result>> {
  try {
    session.signal.throwIfAborted();
    const result = await runRole(session, role, task, inspect);
    return isQuestion(result) ? { gap: result.question.text, partial: undefined } : { result };
  } catch (error) {
    const { cause, detail } = failureOf(error);
    const payload = error instanceof JobStopped ? error.payload : undefined;
    const partial = payload ?? earlier?.partial;
    if (earlier || !["no-result", "crash", "provider"].includes(cause))
      return { gap: GAPS[cause] ?? detail, partial };
    const fanOut = { ...session.fanOut, rejection: payload === undefined ? undefined : detail };
    return report({ ...session, fanOut }, role, task, inspect, { partial });
  }
}
