import { randomUUID } from "node:crypto";
import { constants, renameSync, writeFileSync } from "node:fs";
import { open, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { usage } from "../../contracts/artifact.ts";
import { parseJson } from "../proxy/call.ts";
import { launchAgent, type Engine } from "./engine.ts";

const SHELL = ["--noprofile", "--norc", "-eo", "pipefail", "-c"];

export const command: Engine = {
  delivery:
    "The checkout is the folder named by the environment variable `PLANLOOM_CHECKOUT`. Write your result as JSON to the file named by the environment variable `PLANLOOM_RESULT`. It must match this schema:",

  async run(conversation) {
    const { role, task, scratch, cwd, inbox, foreign } = conversation;
    const files = {
      PLANLOOM_TASK: join(scratch, "task.json"),
      PLANLOOM_PROMPT: join(scratch, "prompt.md"),
      PLANLOOM_RESULT: join(scratch, "result.json"),
      PLANLOOM_USAGE: join(scratch, "usage.json"),
      PLANLOOM_FEEDBACK: join(scratch, "feedback.json"),
    };
    await writeFile(files.PLANLOOM_TASK, JSON.stringify(task, null, 2));
    await writeFile(files.PLANLOOM_PROMPT, conversation.prompt);

    const env = {
      ...files,
      PLANLOOM_ROLE: role.name,
      PLANLOOM_REJECTION: conversation.rejection,
      PLANLOOM_MODEL: conversation.model,
      PLANLOOM_EFFORT: conversation.effort,
      PLANLOOM_CHECKOUT: cwd,
      PLANLOOM_SCRATCH: conversation.experiments,
      PLANLOOM_FOREIGN: foreign && "1",
      PLANLOOM_BROWSER: conversation.browser?.url,
    };
    const showFeedback = (): void => replaceJson(files.PLANLOOM_FEEDBACK, inbox?.waiting ?? []);
    showFeedback();
    inbox?.steering.on("arrival", showFeedback);
    const { log } = await launchAgent(
      conversation,
      "bash",
      [...SHELL, conversation.command ?? ""],
      {
        // In a fork's checkout, a command such as `./agent.sh` would be the fork's own.
        cwd: foreign?.trustedFolder ?? cwd,
        env,
        readable: foreign && [foreign.trustedFolder],
      },
    ).finally(() => inbox?.steering.off("arrival", showFeedback));

    const result = await readIfWritten(files.PLANLOOM_RESULT);
    if (result !== undefined) await conversation.submit(result);
    const reported = await readIfWritten(files.PLANLOOM_USAGE);
    return { usage: usage.safeParse(parseJson(reported ?? "")).data, log };
  },
};

// The agent can write to the folder of these files, so neither function may follow a link there.

/** In one step, so that the agent never reads half of it. */
function replaceJson(file: string, value: unknown): void {
  const fresh = `${file}.${randomUUID()}`;
  try {
    writeFileSync(fresh, JSON.stringify(value, null, 2), { flag: "wx" });
    renameSync(fresh, file);
  } catch {
    // The agent has spoilt the place. Its next run gets the comments in its task.
  }
}

async function readIfWritten(file: string): Promise<string | undefined> {
  const flags = constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK;
  const handle = await open(file, flags).catch(() => undefined);
  try {
    if (!handle || !(await handle.stat()).isFile()) return undefined;
    return new TextDecoder().decode(await handle.readFile());
  } finally {
    await handle?.close();
  }
}
