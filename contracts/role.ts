import * as z from "zod";
import type { ChangedPath } from "./change.ts";
import { list, text } from "./fields.ts";
import type { Task } from "./task.ts";

/** One reason to reject a result: the field, and how to fix it. */
export interface Finding {
  field: string;
  problem: string;
}

/** What only a job can see. The App checks a result without it. */
export interface Checkout {
  /** Whether the commit that the job started from has a file or folder. */
  paths: Pick<ReadonlySet<string>, "has">;
  change: readonly ChangedPath[];
  /** The same for other repositories, where it is known. */
  elsewhere?: ReadonlyMap<string, ReadonlySet<string>>;
}

export interface Role<RoleTask extends Task = Task, Result = unknown> {
  name: string;
  prompt: string;
  /** Whether its edits to the checkout are kept. */
  writes: boolean;
  /** Whether it may return a question in place of a result. */
  mayAsk: boolean;
  /** Fields whose faults cost only the row that has them, once the agent has had its chances. */
  lenient?: Record<string, "drop" | "keep-as-text">;
  task: z.ZodType<RoleTask>;
  result: z.ZodType<Result>;
  /** The rules that a schema cannot state. Those that need the task are skipped without one. */
  check(result: Result, task?: RoleTask, checkout?: Checkout): Finding[];
}

export const asked = z.object({
  question: z
    .object({
      text: text("The question, with enough context to answer it without reading the code."),
      options: list(z.string(), "The answers that you can see, best first."),
    })
    .describe("Send this alone, in place of a result, when only a person can decide."),
});
export type Asked = z.infer<typeof asked>;

export function isQuestion(result: unknown): result is Asked {
  return typeof result === "object" && result !== null && "question" in result;
}

/** `[finding]` when the rule is broken, so that a role's checks read as a list of rules. */
export function when(broken: boolean, field: string, problem: string): Finding[] {
  return broken ? [{ field, problem }] : [];
}
