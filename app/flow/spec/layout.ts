import type { Settings } from "../../../contracts/settings.ts";
import { valueAt } from "../../../contracts/shape.ts";
import type { Runner, TestLayout } from "../../../contracts/spec/skeletons/layout.ts";
import { present, tableAt, type Project } from "../upkeep/toolchains/project.ts";

const JS_SETTINGS = ["vitest.config", "vite.config", "jest.config", ".mocharc"].flatMap((name) =>
  ["ts", "mts", "js", "mjs", "cjs", "json", "yml", "yaml"].map((end) => `${name}.${end}`),
);
const PYTHON_SETTINGS = ["pyproject.toml", "pytest.ini", "setup.cfg", "tox.ini"];

/** The top-level files whose text `chooseLayout` reads. */
export const LAYOUT_FILES = ["package.json", "Cargo.toml", ...JS_SETTINGS, ...PYTHON_SETTINGS];

const JS_RUNNERS = ["vitest", "jest", "mocha"] as const;

/** A pattern for test files: its folder, and how their names end. */
const TEST_GLOB =
  /(?<![\w!*./-])(?:\.\/)?((?:\w[\w.-]*\/)*)(?:\*\*\/)?\*([._-](?:test|spec))\.([cm]?[jt]s\b)?/;

/** Where a project's usual test command will find a new test. The settings overrule its files. */
export function chooseLayout(
  project: Project,
  { gate, spec_tests: chosen = {} }: Pick<Settings, "gate" | "spec_tests">,
): TestLayout {
  const runner = chosen.runner ?? runnerOf(project, gate.join("\n"));
  const usual = usualLayout(project, runner, chosen.suffix);
  const folder = chosen.folder ?? usual.folder;
  return folder ? { ...usual, runner, folder } : { runner: "none", folder: "benchmarks" };
}

/** Of several languages, the one that the gate runs. */
function runnerOf(project: Project, gate: string): Runner {
  const isPython =
    project.find("setup.py", "requirements.txt", "pytest.ini", "manage.py", "conftest.py") ??
    /^\[(project|tool\.(poetry|uv|pytest))\b/m.test(project.text("pyproject.toml"));
  const candidates: [Runner | undefined, RegExp][] = [
    [project.find("Cargo.toml") ? "cargo" : undefined, /\bcargo\b/],
    [project.find("go.mod") ? "go" : undefined, /\bgo test\b/],
    [isPython ? "python" : undefined, /\b(pytest|unittest|manage\.py|tox)\b/],
    [jsRunnerOf(project, gate), /\b(npm|npx|pnpm|yarn|node)\b/],
  ];
  const found = candidates.filter(([runner]) => runner);
  return (found.find(([, command]) => command.test(gate)) ?? found[0])?.[0] ?? "none";
}

function jsRunnerOf(project: Project, gate: string): Runner | undefined {
  const manifest = project.data("package.json");
  const commands = `${testScripts(project)}\n${gate}`;
  const installed = {
    ...tableAt(manifest, "dependencies"),
    ...tableAt(manifest, "devDependencies"),
  };
  return (
    JS_RUNNERS.find((name) => commands.includes(name)) ??
    (/\b(node|tsx)\b.*\s--test\b/.test(commands) ? "node" : undefined) ??
    JS_RUNNERS.find((name) => name in installed)
  );
}

function testScripts(project: Project): string {
  const scripts = tableAt(project.data("package.json"), "scripts");
  return present(scripts["test:unit"], scripts["test"]).join("\n");
}

function usualLayout(project: Project, runner: Runner, suffix?: string): Partial<TestLayout> {
  switch (runner) {
    case "none":
      return {};
    case "go":
      return { folder: "spectest" };
    case "cargo":
      return { folder: cargoFolder(project) };
    case "python": {
      const [, listed] =
        /^testpaths\s*=[\s["']*(?:\.\/)?(\w[\w/-]*\w)/m.exec(project.text(...PYTHON_SETTINGS)) ??
        [];
      // unittest looks only in packages, which a new folder is not.
      return { folder: listed ?? project.find("tests", "test") ?? "." };
    }
    default:
      return jsLayout(project, runner, suffix);
  }
}

/** A workspace that is no package has its tests in its members. */
function cargoFolder(project: Project): string | undefined {
  const manifest = project.data("Cargo.toml");
  if (!manifest["workspace"] || manifest["package"]) return "tests";
  const { "default-members": usual, members } = tableAt(manifest, "workspace");
  const member = present(...[usual ?? members].flat()).find((one) => /^\w[\w/-]*\w$/.test(one));
  return member && `${member}/tests`;
}

function jsLayout(project: Project, runner: Runner, chosen?: string): Partial<TestLayout> {
  const manifest = project.data("package.json");
  const settings = [
    testScripts(project),
    JSON.stringify(manifest[runner] ?? {}),
    project.text(...JS_SETTINGS),
  ]
    .join("\n")
    // These name the files that are not tests, with the same patterns.
    .replace(/\b(exclude|ignore|collectCoverageFrom)\w*["']?\s*:\s*\[[^\]]*\]/g, "")
    .replaceAll("<rootDir>/", "");
  const [, globbed, mark, extension] = TEST_GLOB.exec(settings) ?? [];
  const [, root] =
    /\b(?:roots|rootDir)["']?\s*:[\s[]*["'](?:\.\/)?(\w[\w/-]*)/.exec(settings) ?? [];
  const readsTypes =
    runner === "vitest" ||
    /\b(tsx|ts-node|ts-jest|strip-types)\b|@swc\/jest|next\/jest|preset-typescript/.test(
      runner === "jest" ? `${settings}${project.text("package.json")}` : settings,
    );
  const ending = extension ?? (readsTypes && project.find("tsconfig.json") ? "ts" : "js");
  const usualMark = /testRegex.*\.spec\b/.test(settings) ? ".spec" : ".test";
  const suffix = chosen ?? `${mark ?? usualMark}.${ending}`;
  const usualFolder = runner === "mocha" ? "test" : (project.find("test", "tests") ?? "test");
  const isModule = runner === "vitest" || valueAt(manifest, ["type"]) === "module";
  return {
    folder: (globbed || root || usualFolder).replace(/\/$/, ""),
    suffix,
    commonJs: suffix.endsWith(".cjs") || (suffix.endsWith(".js") && !isModule),
  };
}
