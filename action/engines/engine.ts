import type { Usage } from "../../contracts/artifact.ts";
import type { Role } from "../../contracts/role.ts";
import type { Task } from "../../contracts/task.ts";
import type { Inbox } from "../inbox.ts";
import type { Exit, ProcessOptions } from "../process.ts";
import type { ProviderName } from "../proxy/providers.ts";
import type { Answer } from "../submissions.ts";

/** One conversation with an agent. */
export interface Conversation {
  role: Role;
  task: Task;
  prompt: string;
  model?: string;
  effort?: string;
  /** The model proxy's port, and the base URLs and dummy keys that lead to it. */
  proxy: { port: number; env: NodeJS.ProcessEnv };
  /** The `agent_command` setting. */
  command?: string;
  /** Why the previous conversation's result was refused. */
  rejection?: string;
  submit: (payload: unknown) => Promise<Answer>;
  /** Feedback that arrives while the agent works. */
  inbox?: Inbox;
  /** The MCP server through which a tester drives the browser. */
  browser?: { url: string; port: number; tools: readonly string[] };
  cwd: string;
  /** Set when `cwd` holds a fork's files. The folder is the checkout of the default branch. */
  foreign?: { trustedFolder: string };
  /** A new folder outside the checkout. */
  scratch: string;
  /** The folder in `scratch` that the agent is told to use. */
  experiments: string;
  /** The file that gets all that the agent prints, if that is kept. */
  transcript?: string;
  toolCache: string;
  /** Starts the agent's program, where it can write only to the checkout and to `scratch`. */
  launch: (file: string, args: readonly string[], options: Launch) => Promise<Exit>;
  env: NodeJS.ProcessEnv;
  /** With the runner's secrets, so never for the agent. */
  runnerEnv: NodeJS.ProcessEnv;
  signal: AbortSignal;
}

export interface Launch extends ProcessOptions {
  /** Ports on the job's loopback that the agent must reach, such as its MCP server's. */
  ports?: readonly number[];
  /** Folders outside the system's own that it must read, such as its installation. */
  readable?: readonly string[];
}

export interface Ending {
  /** The agent's last words. */
  log: string;
  /** What it says that it used, which counts where the proxy saw less. */
  usage?: Usage;
}

export interface Engine {
  /** Whose key it needs. Left out, it may use any that the job has. */
  provider?: ProviderName;
  /** Files that it would load from the checkout whatever it is told, as `.gitignore` patterns. */
  setAside?: readonly string[];
  /** Tells the agent, in its prompt, how to hand in a result. */
  delivery: string;
  run(conversation: Conversation): Promise<Ending>;
}

/** Starts an engine's program, with its way to the model proxy. */
export function launchAgent(
  { launch, cwd, env, signal, proxy, browser, transcript }: Conversation,
  file: string,
  args: readonly string[],
  own: Partial<Launch>,
): Promise<Exit> {
  return launch(file, args, {
    cwd,
    signal,
    logFile: transcript,
    ...own,
    env: { ...env, ...proxy.env, ...own.env },
    ports: [proxy.port, ...(browser ? [browser.port] : []), ...(own.ports ?? [])],
  });
}
