import { existsSync, realpathSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { delimiter, isAbsolute, join, resolve } from "node:path";
import { execa } from "execa";
import type { Role } from "../../contracts/role.ts";
import type { Settings } from "../../contracts/settings.ts";
import { messageOf } from "../../contracts/text.ts";
import type { Launch } from "../engines/engine.ts";
import { logsFolder, type Inputs } from "../inputs.ts";
import { JobStopped } from "../job-stopped.ts";
import { runProcess, type Exit } from "../process.ts";
import type { Session } from "../session.ts";
import { BRIDGE, SOCKETS } from "./bridge.ts";
import { bubblewrap, requireBubblewrap } from "./bubblewrap.ts";
import { TRUST_VARIABLES } from "./certificates.ts";
import { Egress, PROXY_VARIABLES } from "./egress.ts";
import { installedIn, makeQuarters, type Quarters } from "./homes.ts";
import type { Launcher, Sandbox } from "./index.ts";
import { homeOf, installationOf, machineView, pathsNamedBy, programFolders } from "./machine.ts";
import type { View } from "./mounts.ts";
import { forwarded, withSockets } from "./ports.ts";
import { readRegistries, type Registries } from "./registries.ts";
import { harmlessVariables, homeVariables, namedVariables, variablesIn } from "./variables.ts";

const REFUSALS_SHOWN = 10;

interface Parts {
  machine: Omit<View, "writable">;
  registries: Registries;
  egress: Egress;
  /** Shared by set-up and the gate. */
  quarters: Quarters;
  env: NodeJS.ProcessEnv;
}

export async function startSandbox(
  inputs: Inputs,
  settings: Settings,
  signal: AbortSignal,
): Promise<Sandbox> {
  const trustFile = join(inputs.folder, "trusted.pem");
  const { readable, hidden } = machineView(inputs);
  const listed = settings.sandbox.readable.map((path) =>
    resolve(path.replace(/^~/, homeOf(inputs))),
  );
  const machine = { readable: [...readable, ...listed, trustFile], hidden };
  await requireBubblewrap(inputs, { ...machine, writable: {} }, signal);

  const { stdout } = await execa("git", ["ls-files", "-z"], {
    cwd: inputs.defaultCheckout,
    reject: false,
  });
  const registries = readRegistries(inputs, stdout.split("\0"));
  const egress = await Egress.open(inputs, registries, settings.sandbox.hosts).catch(
    (error: unknown) => {
      throw new JobStopped(
        "sandbox",
        `A private registry needs OpenSSL 3 on the runner. ${messageOf(error)}`,
      );
    },
  );
  await writeFile(trustFile, egress.trusted);
  const env = {
    ...registries.placeholders,
    ...harmlessVariables(inputs),
    ...PROXY_VARIABLES,
    ...Object.fromEntries(TRUST_VARIABLES.map((name) => [name, trustFile])),
  };
  const quarters = await makeQuarters(inputs.folder, registries.homeFiles);
  const parts = { machine, registries, egress, quarters, env };
  return {
    commands: (session) => commandLauncher(parts, session),
    agent: (session, role, scratch, command) =>
      agentLauncher(parts, session, role, scratch, command),
    confine: (folders) =>
      bubblewrap(inputs, {
        ...machine,
        writable: Object.fromEntries(folders.map((path) => [path, path])),
      }),
  };
}

function commandLauncher(parts: Parts, session: Session): Launcher {
  const { inputs, settings } = session;
  return {
    env: {
      ...parts.env,
      ...homeVariables(homeOf(inputs), parts.env, "first"),
      ...namedVariables(settings.sandbox.env, inputs),
    },
    launch: (file, args, options) =>
      run(parts, session, parts.quarters, {}, [file, ...args], options),
  };
}

function agentLauncher(
  parts: Parts,
  session: Session,
  role: Role,
  scratch: string,
  command = "",
): Launcher {
  const { inputs, settings, workspace } = session;
  const home = homeOf(inputs);
  // Set-up can fill a folder that the runner lacks, and must not replace the agent's own shell.
  const PATH = programFolders(inputs.environment)
    .toSorted((a, b) => Number(existsSync(b)) - Number(existsSync(a)))
    .join(delimiter);
  const env = {
    ...namedVariables(variablesIn(command), inputs),
    ...parts.env,
    ...homeVariables(home, { ...parts.env, PATH }, "last"),
    ...namedVariables(settings.sandbox.env, inputs),
  };

  async function start(file: string, args: readonly string[], options: Launch): Promise<Exit> {
    const program = isAbsolute(file) ? realpathSync(file) : file;
    const readable = [
      ...(options.readable ?? []),
      ...(isAbsolute(program) ? [installationOf(program)] : []),
      ...pathsNamedBy(command, env, inputs),
      logsFolder(inputs),
    ];
    const quarters = await makeQuarters(inputs.folder, parts.registries.homeFiles);
    const writable = { ...(await installedIn(parts.quarters, home)), [scratch]: scratch };
    return run(parts, session, quarters, writable, [program, ...args], {
      ...options,
      readable,
    });
  }
  return {
    env,
    launch: (...call) =>
      role.writes || session.fanOut ? start(...call) : workspace.asExperiment(() => start(...call)),
  };
}

async function run(
  { machine, egress }: Parts,
  { inputs, settings, workspace, repository }: Session,
  { home, tmp }: Quarters,
  writable: View["writable"],
  command: readonly string[],
  options: Launch,
): Promise<Exit> {
  const view = {
    writable: {
      "/tmp": tmp,
      [homeOf(inputs)]: home,
      ...writable,
      [workspace.path]: workspace.path,
    },
    readable: [
      ...machine.readable,
      ...(options.readable ?? []),
      join(repository.gitDir, "objects"),
    ],
    hidden: machine.hidden,
  };
  const ports = new Map([
    ...forwarded([...settings.sandbox.ports, ...(options.ports ?? [])]),
    ...egress.ports,
  ]);
  const exit = await withSockets(ports, (sockets) => {
    const [file, ...args] = bubblewrap(
      inputs,
      view,
      "--ro-bind",
      sockets,
      SOCKETS,
      "--chdir",
      options.cwd,
    );
    return runProcess(file, [...args, process.execPath, ...BRIDGE, ...command], {
      ...options,
      cwd: "/",
    });
  });
  const refused = [...egress.refused].slice(0, REFUSALS_SHOWN).join(", ");
  egress.refused.clear();
  if (!refused) return exit;
  return {
    ...exit,
    log: `${exit.log}\nThe sandbox refused ${refused}. The setting sandbox.hosts can allow a host.`,
  };
}
