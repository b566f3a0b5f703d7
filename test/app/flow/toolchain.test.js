import * as fc from "fast-check";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { proposeToolchain, TOOLCHAIN_FILES } from "../../../app/flow/upkeep/toolchain.ts";
import { parseSettings } from "../../../contracts/settings-layers.ts";

/** As the App calls it: only the listed files come with their text. */
function propose(files) {
  const texts = Object.entries(files).filter(([name]) => TOOLCHAIN_FILES.includes(name));
  return proposeToolchain(Object.keys(files), Object.fromEntries(texts));
}

const npm = (scripts, fields) => ({ "package.json": JSON.stringify({ scripts, ...fields }) });
const tested = { test: "node --test" };
const PYPROJECT = '[project]\nname = "shop"\n';

test.each([
  ["npm", { ...npm(tested), "package-lock.json": "" }, ["npm ci"], ["npm run test"]],
  ["npm with no lock file", npm(tested), ["npm install --no-package-lock"], ["npm run test"]],
  [
    "an old pnpm",
    { ...npm(tested), "pnpm-lock.yaml": "lockfileVersion: '6.0'\n" },
    ["npm install -g pnpm@8", "pnpm install --frozen-lockfile"],
    ["pnpm run test"],
  ],
  [
    "classic Yarn",
    { ...npm(tested), "yarn.lock": "" },
    ["npm install -g yarn@1", "yarn install --frozen-lockfile"],
    ["yarn run test"],
  ],
  [
    "modern Yarn",
    { ...npm(tested, { packageManager: "yarn@4.5.3+sha512.ab" }), "yarn.lock": "" },
    ["npm install -g @yarnpkg/cli-dist@4.5.3", "yarn install --immutable"],
    ["yarn run test"],
  ],
  [
    "uv",
    {
      "uv.lock": "",
      "pyproject.toml": `${PYPROJECT}[dependency-groups]\ndev = ["ruff"]\ntests = ["pytest"]\ndocs = ["mypy"]\n[tool.ruff]\n[tool.mypy]\nfiles = ["a"]`,
    },
    ["uv sync --locked --group tests"],
    ["uv run --no-sync ruff check --no-fix", "uv run --no-sync python -m pytest"],
  ],
  [
    "Poetry",
    {
      "pyproject.toml":
        '[tool.poetry.group.test]\noptional = true\ndependencies = { pytest = "*" }',
    },
    ["python3 -m pip install --user poetry", "poetry install --no-interaction --with test"],
    ["poetry run python -m pytest"],
  ],
  [
    "pip, with a package",
    {
      "pyproject.toml": `${PYPROJECT}optional-dependencies = { test = ["pytest-cov"], gpu = ["torch"] }`,
    },
    ["python3 -m venv .venv", '.venv/bin/pip install -e ".[test]"'],
    [".venv/bin/python -m pytest"],
  ],
  [
    "pip, with pytest not listed",
    { "requirements.txt": "flask\n", "pytest.ini": "" },
    ["python3 -m venv .venv", ".venv/bin/pip install -r requirements.txt pytest"],
    [".venv/bin/python -m pytest"],
  ],
  [
    "Django",
    { "requirements.txt": "django\n", "manage.py": "" },
    ["python3 -m venv .venv", ".venv/bin/pip install -r requirements.txt"],
    [".venv/bin/python manage.py test"],
  ],
  [
    "Cargo",
    { "Cargo.toml": "[workspace]\n[workspace.lints.clippy]", "Cargo.lock": "" },
    ["cargo fetch --locked"],
    ["cargo clippy --workspace --locked", "cargo test --workspace --locked"],
  ],
  ["Maven", { "pom.xml": "", mvnw: "", ".mvn": "" }, [], ["./mvnw -B -ntp test"]],
  ["Gradle", { "settings.gradle.kts": "", gradlew: "" }, [], ["./gradlew --no-daemon check"]],
  [
    "Make",
    { Makefile: ".PHONY: test\ntest := 1\nlint: fmt\nfmt:\n\tgofmt -w .\ncheck: a\n\t./a\n" },
    [],
    ["make check"],
  ],
  [
    "Go beside npm and Make",
    { ...npm(tested), "go.mod": "", Makefile: "test:\n\tgo test\n" },
    ["npm install --no-package-lock", "go mod download"],
    ["npm run test", "go vet ./...", "go test ./..."],
  ],
  ["only a tool's settings", { "pyproject.toml": "[tool.codespell]" }, [], []],
])("%s", (_, files, setup, gate) => {
  const proposed = propose(files);

  expect(proposed).toMatchObject({ setup, gate });
  for (const step of proposed.steps) {
    expect(step).toMatch(/^- uses: [\w/-]+@[0-9a-f]{40} # v\d/);
    expect(parse(step)).toHaveLength(1);
  }
});

test.each([
  [{ test: 'echo "Error: no test specified" && exit 1' }, []],
  [{ test: "jest --watch", "test:ci": "jest --watchAll=false" }, ["test:ci"]],
  [{ lint: "eslint --fix .", build: "tsc -w", test: "ng test" }, []],
  [{ lint: "run-p lint:*", "lint:css": "prettier --write ." }, []],
  [{ test: "mocha", pretest: "npm run tidy", tidy: "eslint --fix . && npm test" }, []],
  [
    { test: "npm test -w shop", "format-check": "prettier -c .", build: "tsc" },
    ["build", "format-check", "test"],
  ],
])("of the scripts %j, the gate runs %j", (scripts, names) => {
  expect(propose(npm(scripts)).gate).toEqual(names.map((name) => `npm run ${name}`));
});

test("hosts are those that the build downloads from, not those that it publishes to", () => {
  const { hosts, steps } = propose({
    "build.gradle": `java { toolchain { languageVersion = JavaLanguageVersion.of(11) } }
repositories { maven { url "https://in.example.com/m2" } }
publishing {
  repositories { maven { url "https://out.example.com/m2" } }
}`,
    "Cargo.toml": '[dependencies]\na = { git = "https://git.example.com/a" }',
  });

  expect(hosts).toEqual(["git.example.com", "in.example.com"]);
  expect(steps.at(-1)).toContain('java-version: "11"');
});

test("any text in any file gives valid settings", async () => {
  const keys = fc.constantFrom("scripts", "test", "packageManager", "engines", "dependencies");
  const text = fc.oneof(
    fc.string(),
    fc.json(),
    fc.object({ key: keys }).map((one) => JSON.stringify(one)),
    fc.constantFrom("tool = 1\nproject = []", "workspace = 3", "[tool]\npoetry = 1\nuv = 2"),
  );
  await fc.assert(
    fc.property(fc.dictionary(fc.constantFrom(...TOOLCHAIN_FILES), text), (files) => {
      const { setup, gate, hosts } = propose(files);
      expect(parseSettings(JSON.stringify({ setup, gate, sandbox: { hosts } })).ok).toBe(true);
    }),
  );
});
