import { valueAt } from "../../../../contracts/shape.ts";
import { hostsAfter, present, step, tableAt } from "./project.ts";
import type { Ecosystem, Project } from "./project.ts";

const SETUP_PYTHON = "actions/setup-python@e797f83bcb11b83ae66e0230d6156d7c80228e7c # v6.0.0";
const SETUP_UV = "astral-sh/setup-uv@85856786d1ce8acfbcc2f13a5f3fbd6b938f9f41 # v7.1.2";

const REQUIREMENTS = [
  "requirements.txt",
  "requirements-dev.txt",
  "requirements_dev.txt",
  "dev-requirements.txt",
  "requirements-test.txt",
  "requirements_test.txt",
  "test-requirements.txt",
];
const FILES = ["pyproject.toml", "setup.py", "setup.cfg", "tox.ini", ...REQUIREMENTS];

/** The extras and groups that are for working on a project. Others may conflict, or be huge. */
const FOR_DEVELOPMENT = /^(dev|develop|development|tests?|testing|lint|linting|typing)$/;

interface Installer {
  setup: string[];
  /** What stands before a program's name. */
  run: string;
  /** The requirements that `setup` installs, as text. */
  installs: string;
  steps?: string[];
}

export const python: Ecosystem = {
  files: FILES,
  propose(project) {
    const manifest = project.data("pyproject.toml");
    const tool = tableAt(manifest, "tool");
    // Projects in other languages keep a `pyproject.toml` for the settings of one tool.
    const isProject = manifest["project"] ?? tool["poetry"] ?? tool["uv"];
    if (!isProject && !project.find("setup.py", ...REQUIREMENTS)) return {};

    const usesPoetry = project.find("poetry.lock") ?? tool["poetry"];
    const usesUv = project.find("uv.lock") ?? (!usesPoetry && tool["uv"]);
    const installer = usesUv ? uv : usesPoetry ? poetry : pip;
    const { setup, run, installs, steps = [] } = installer(project, manifest);
    const mypy = tableAt(tool, "mypy");
    const versionFile =
      project.find(".python-version") ??
      (valueAt(manifest, ["project", "requires-python"]) ? "pyproject.toml" : "");
    return {
      setup,
      gate: present(
        lists(installs, "ruff") &&
          (tool["ruff"] ?? project.find("ruff.toml", ".ruff.toml")) &&
          `${run}ruff check --no-fix`,
        lists(installs, "mypy") && (mypy["files"] ?? mypy["packages"]) && `${run}mypy`,
        lists(installs, "pytest")
          ? `${run}python -m pytest`
          : project.find("manage.py") && `${run}python manage.py test`,
      ),
      steps: [
        step(
          SETUP_PYTHON,
          versionFile ? { "python-version-file": versionFile } : { "python-version": "3.13" },
        ),
        ...steps,
      ],
      hosts: hostsAfter(/git\+|\bgit\s*=\s*["']/, project.text(...FILES)),
    };
  },
};

function uv(project: Project, manifest: object): Installer {
  const extras = forDevelopment(manifest, "project", "optional-dependencies");
  const groups = forDevelopment(manifest, "dependency-groups");
  const sync = present(
    "uv sync",
    project.find("uv.lock") && "--locked",
    ...Object.keys(extras).map((name) => `--extra ${name}`),
    ...Object.keys(groups).map((name) => name !== "dev" && `--group ${name}`),
  );
  return {
    setup: [sync.join(" ")],
    run: "uv run --no-sync ",
    installs: JSON.stringify([
      extras,
      groups,
      valueAt(manifest, ["tool", "uv", "dev-dependencies"]),
    ]),
    steps: [step(SETUP_UV, { "enable-cache": false })],
  };
}

function poetry(_project: Project, manifest: object): Installer {
  const own = tableAt(manifest, "tool", "poetry");
  const extras = {
    ...forDevelopment(own, "extras"),
    ...forDevelopment(manifest, "project", "optional-dependencies"),
  };
  const groups = {
    ...forDevelopment(manifest, "dependency-groups"),
    ...forDevelopment(own, "group"),
  };
  const install = present(
    "poetry install --no-interaction",
    ...Object.keys(extras).map((name) => `--extras ${name}`),
    ...Object.keys(groups).map(
      (name) => valueAt(own, ["group", name, "optional"]) === true && `--with ${name}`,
    ),
  );
  return {
    setup: ["python3 -m pip install --user poetry", install.join(" ")],
    run: "poetry run ",
    installs: JSON.stringify([extras, groups, own["dependencies"], own["dev-dependencies"]]),
  };
}

/** The environment is in the checkout, so that a checkout of another commit gets its own. */
function pip(project: Project, manifest: object): Installer {
  const files = REQUIREMENTS.filter((name) => project.find(name));
  const extras = forDevelopment(manifest, "project", "optional-dependencies");
  const groups = forDevelopment(manifest, "dependency-groups");
  const isPackage =
    project.find("setup.py") ?? valueAt(manifest, ["build-system"]) ?? files.length === 0;
  const names = Object.keys(extras).join(",");
  const listed = project.text(...files).replace(/#.*/g, "");
  const declared = `${listed} ${JSON.stringify([isPackage && extras, groups])}`;
  const usesPytest =
    project.find("pytest.ini", "conftest.py") ?? lists(project.text(...FILES), "pytest");
  const added = present(usesPytest && !lists(declared, "pytest") && "pytest");
  const wanted = present(
    ...files.map((name) => `-r ${name}`),
    isPackage && (names ? `-e ".[${names}]"` : "-e ."),
    ...Object.keys(groups).map((name) => `--group ${name}`),
    ...added,
  );
  return {
    setup: present(
      "python3 -m venv .venv",
      Object.keys(groups).length > 0 && '.venv/bin/pip install "pip>=25.1"',
      `.venv/bin/pip install ${wanted.join(" ")}`,
    ),
    run: ".venv/bin/",
    installs: [declared, ...added].join(" "),
  };
}

function forDevelopment(value: unknown, ...path: string[]): Record<string, unknown> {
  return Object.fromEntries(
    Object.entries(tableAt(value, ...path)).filter(([name]) => FOR_DEVELOPMENT.test(name)),
  );
}

/** A plugin such as `pytest-cov` brings pytest with it, but `mypy-extensions` brings no mypy. */
function lists(requirements: string, tool: "pytest" | "ruff" | "mypy"): boolean {
  const end = tool === "pytest" ? "\\b" : "(?![\\w-])";
  return new RegExp(`(?<![\\w-])${tool}${end}`).test(requirements);
}
