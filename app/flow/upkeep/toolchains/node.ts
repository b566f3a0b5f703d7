import { valueAt } from "../../../../contracts/shape.ts";
import { present, step, tableAt, type Ecosystem, type Project } from "./project.ts";
import { runsUnattended, withCallees } from "./unattended.ts";

const SETUP_NODE = "actions/setup-node@2028fbc5c25fe9cf00d9f06a71cc4710d4507903 # v6.0.0";

/** In the order in which they run. Of each row the first fit script is taken, with `:` or `-`. */
const CHECKS = [
  ["build"],
  ["format:check", "check:format", "fmt:check", "prettier:check"],
  ["lint", "lint:check", "lint:ci"],
  ["typecheck", "type:check", "check:types", "types:check"],
  // Where there is a script for unit tests, `test` often adds a browser or a server.
  ["test:unit", "test", "test:ci", "test:run"],
];

const PLACEHOLDER = /no tests? specified|^\s*((echo\b[^&|;]*|exit \d|true)[\s&;]*)?(exit \d)?\s*$/i;
const RUNS_SCRIPTS = /\b(npm|pnpm|yarn|run-[sp]|npm-run-all2?|concurrently)\b[^&|;]*/g;

/** The pnpm that writes each version of the lock file. */
const PNPM_FOR_LOCK: Record<string, string> = { 5: "7", 6: "8" };

export const node: Ecosystem = {
  files: ["package.json", "pnpm-lock.yaml"],
  propose(project) {
    if (!project.find("package.json")) return {};
    const manifest = project.data("package.json");
    const { name, setup } = managerOf(project, manifest);
    const pinned = valueAt(manifest, ["volta", "node"]) ?? valueAt(manifest, ["engines", "node"]);
    const versionFile = project.find(".nvmrc", ".node-version") ?? (pinned ? "package.json" : "");
    const sources = ["dependencies", "devDependencies"].flatMap((kind) =>
      present(...Object.values(tableAt(manifest, kind))),
    );
    return {
      setup,
      gate: checksIn(manifest).map((script) => `${name} run ${script}`),
      steps: [
        step(SETUP_NODE, {
          ...(versionFile ? { "node-version-file": versionFile } : { "node-version": "lts/*" }),
          "package-manager-cache": false,
        }),
      ],
      hosts: sources.some((source) =>
        /^github:|github\.com[/:]|^\w[\w-]*\/[\w.-]+(#|$)/.test(source),
      )
        ? ["github.com", "codeload.github.com"]
        : [],
    };
  },
};

/** `corepack enable` writes beside Node, which is read-only, so npm installs the others. */
function managerOf(project: Project, manifest: object): { name: string; setup: string[] } {
  const [, declared, version] =
    /^(npm|pnpm|yarn)@(\d+\.\d+\.\d+(?:-[\w.]+)?)/.exec(
      present(valueAt(manifest, ["packageManager"])).join(""),
    ) ?? [];
  const hasPnpm = project.find("pnpm-lock.yaml", "pnpm-workspace.yaml");
  const name = declared ?? (hasPnpm ? "pnpm" : project.find("yarn.lock") ? "yarn" : "npm");
  const using = (tool: string, lock: string, frozen: string): ReturnType<typeof managerOf> => ({
    name,
    setup: [`npm install -g ${tool}`, `${name} install${project.find(lock) ? ` ${frozen}` : ""}`],
  });
  if (name === "pnpm") {
    const [, lock = ""] = /^lockfileVersion: ['"]?(\d+)/.exec(project.text("pnpm-lock.yaml")) ?? [];
    const tool = `pnpm@${version ?? PNPM_FOR_LOCK[lock] ?? "10"}`;
    return using(tool, "pnpm-lock.yaml", "--frozen-lockfile");
  }
  if (name === "yarn") {
    const isClassic = version ? version.startsWith("1.") : !project.find(".yarnrc.yml");
    return isClassic
      ? using(`yarn@${version ?? "1"}`, "yarn.lock", "--frozen-lockfile")
      : using(`@yarnpkg/cli-dist@${version ?? "4"}`, "yarn.lock", "--immutable");
  }
  const isLocked = project.find("package-lock.json", "npm-shrinkwrap.json");
  return { name, setup: [isLocked ? "npm ci" : "npm install --no-package-lock"] };
}

function checksIn(manifest: object): string[] {
  const scripts = new Map(
    Object.entries(tableAt(manifest, "scripts")).flatMap(([name, body]) =>
      typeof body === "string" ? [[name, body] as const] : [],
    ),
  );
  const calleesOf = (name: string, body: string): string[] => [
    `pre${name}`,
    `post${name}`,
    ...(body.match(RUNS_SCRIPTS) ?? [])
      .flatMap((call) => call.replace(/\b(npm|pnpm|yarn):/g, "").split(/[\s"']+/))
      .flatMap((word) =>
        word.endsWith("*")
          ? [...scripts.keys()].filter((other) => other.startsWith(word.replace(/\*+$/, "")))
          : word,
      ),
  ];
  const isFit = (name: string): boolean =>
    !PLACEHOLDER.test(scripts.get(name) ?? "") &&
    runsUnattended(withCallees(name, scripts, calleesOf));
  return CHECKS.flatMap(
    (names) => names.flatMap((name) => [name, name.replace(":", "-")]).find(isFit) ?? [],
  );
}
