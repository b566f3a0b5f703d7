import { existsSync, realpathSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, delimiter, dirname, isAbsolute, join, resolve } from "node:path";
import { HIDDEN_FOLDER } from "../../contracts/job.ts";
import type { Inputs } from "../inputs.ts";
import { isWithin, type View } from "./mounts.ts";
import { TOOLCHAIN_FOLDER } from "./variables.ts";

const words = (text: string): string[] => text.trim().split(/\s+/);

const SYSTEM = words(`
  /usr /bin /sbin /lib /lib32 /lib64 /etc /opt /sys /nix/store /snap /home/linuxbrew`);

/** A job that runs as root owns these, so their modes do not protect them. */
const SYSTEM_SECRETS = words(`
  /etc/shadow /etc/shadow- /etc/gshadow /etc/gshadow- /etc/sudoers /etc/sudoers.d /etc/ssh
  /etc/ssl/private /etc/environment /etc/gitconfig /etc/npmrc /etc/pip.conf /etc/docker
  /etc/kubernetes /etc/apt/auth.conf /etc/apt/auth.conf.d`);

/** These hold programs, and none of their tools' credentials. */
const HOME_TOOLCHAINS = words(`
  .nvm .volta .fnm .bun/bin .deno/bin .rustup .cargo/bin .pyenv .rbenv .rvm .asdf .tool-versions
  .sdkman/candidates .ghcup .local/pipx .local/share/pipx .local/share/uv/python
  .local/share/uv/tools .local/share/mise .local/share/fnm`);

/** What the programs in a `bin` folder load from beside it. */
const BESIDE_BIN = words("lib lib64 libexec include conf pyvenv.cfg");

export function homeOf({ environment }: Inputs): string {
  const home = resolve("/", environment["HOME"] ?? "");
  return home === "/" ? "/home/planloom" : home;
}

export function programFolders(environment: NodeJS.ProcessEnv): string[] {
  const folders = (environment["PATH"] ?? "").split(delimiter);
  return folders.filter((folder) => isAbsolute(folder)).map((folder) => resolve(folder));
}

/** The system and its toolchains, which every sandbox may read. */
export function machineView(inputs: Inputs): Omit<View, "writable"> {
  const { environment, toolCache, defaultCheckout, folder } = inputs;
  const home = homeOf(inputs);
  const programs = programFolders(environment);
  const toolchains = [
    toolCache,
    process.execPath,
    ...supportOf(dirname(process.execPath), home),
    ...HOME_TOOLCHAINS.map((name) => join(home, name)),
    ...programs.flatMap((bin) => [bin, ...supportOf(bin, home)]),
    ...Object.entries(environment).flatMap(([name, value = ""]) =>
      TOOLCHAIN_FOLDER.test(name) ? value.split(delimiter) : [],
    ),
  ];
  return {
    readable: [...SYSTEM, ...toolchains.filter((path) => isNarrow(path, inputs))],
    hidden: [
      ...SYSTEM_SECRETS,
      ...[environment[HIDDEN_FOLDER] ?? []].flat(),
      ...programs.map((bin) => join(bin, "../etc/npmrc")),
      ...ancestorsOf(folder).filter((path) => existsSync(join(path, ".runner"))),
      home,
      dirname(folder),
      defaultCheckout,
      // `actions/checkout` can leave the job's token there.
      join(defaultCheckout, ".git"),
    ],
  };
}

/** The files that a shell command names by a full path, each with its folder where that is safe. */
export function pathsNamedBy(command: string, env: NodeJS.ProcessEnv, inputs: Inputs): string[] {
  const expand = (word: string): string =>
    word.replace(/^~(?=\/)/, "$HOME").replace(/\$\{?(\w+)\}?/g, (_, name) => env[name] ?? "$");
  return [...command.matchAll(/"([^"]*)"|'([^']*)'|[^\s"';|&<>()=]+/g)]
    .map(([word, double, single]) => single ?? expand(double ?? word))
    .filter((path) => isNarrow(path, inputs) && !/^\/(dev|proc|run|var\/run)\b/.test(path))
    .flatMap((path) => {
      if (statSync(path).isDirectory()) return [resolve(path)];
      if (!statSync(path).isFile()) return [];
      const folder = dirname(path);
      return resolve(isNarrow(folder, inputs) && !folder.includes("/.") ? folder : path);
    });
}

/** A program from npm needs the packages that were installed with it. */
export function installationOf(program: string): string {
  return /^.*?\/node_modules(?=\/)/.exec(program)?.[0] ?? program;
}

function supportOf(bin: string, home: string): string[] {
  if (basename(bin) === ".bin") return [installationOf(bin)];
  return dirname(bin) === home ? [] : BESIDE_BIN.map((name) => join(bin, "..", name));
}

/** Whether a path exists and can be shown without showing a whole private folder. */
function isNarrow(path: string, inputs: Inputs): boolean {
  if (!isAbsolute(path) || !existsSync(path)) return false;
  const folders = [homeOf(inputs), inputs.folder, inputs.defaultCheckout, tmpdir(), "/tmp"];
  const real = realpathSync(path);
  return !folders.some((folder) => isWithin(folder, path) || isWithin(folder, real));
}

function ancestorsOf(path: string): string[] {
  return path === "/" ? [] : [path, ...ancestorsOf(dirname(path))];
}
