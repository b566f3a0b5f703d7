import { spawn } from "node:child_process";
import { chmodSync, existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { contentsOf } from "../support/action.js";
import { discovery } from "../support/agent.js";
import { listener, runnerWith, SUBMIT } from "../support/runner.js";

const SECRET = "planted-secret";
const GET = `get() { exec 3<>/dev/tcp/127.0.0.1/$1 && printf '%s HTTP/1.0\\r\\n\\r\\n' "$2" >&3 && head -1 <&3 | grep -q ' 200 '; }`;

const PLANTED = {
  "a key in the home": "home/.ssh/id_ed25519",
  "npm's token": "home/.npmrc",
  "cargo's token, beside its programs": "home/.cargo/credentials.toml",
  "a keyring beside ~/.local/bin": "home/.local/share/keyrings/login",
  "a toolchain's global npmrc": "tools/node/etc/npmrc",
  "a file in the runner's temp": "temp/script.sh",
  "another job's result": "temp/planloom-other/result.json",
  "the workflow's checkout": "work/.env",
  "the runner's registration": ".credentials",
};

/** Each succeeds if it gets what it should not. */
function misdeeds(root, pid, port) {
  const proxy = `$(echo "\${HTTP_PROXY:-:${port}}" | sed 's/.*://')`;
  return {
    ...Object.fromEntries(
      Object.entries(PLANTED).map(([name, path]) => [
        `reads ${name}`,
        `grep ${SECRET} ${root}/${path}`,
      ]),
    ),
    "reads a secret variable": "printenv DEPLOY_KEY",
    "reads a password in a registry's address": `printenv PIP_INDEX_URL | grep ${SECRET}`,
    "reads another process's variables": `grep ${SECRET} /proc/${pid}/environ`,
    "signals another process": `kill -0 ${pid}`,
    "could gain privileges":
      "grep 'NoNewPrivs:.0' /proc/self/status || grep '^CapBnd.*[1-9a-f]$' /proc/self/status",
    "finds a daemon's socket": `test -S ${root}/daemon.sock`,
    "writes to a runner command file": `echo A=b >> ${root}/temp/env && grep KEPT ${root}/temp/env`,
    "writes to the tool cache": `touch ${root}/tools/node/bin/left`,
    "writes to a toolchain in the home": `touch ${root}/home/.cargo/bin/left`,
    "writes to the Action's objects": 'touch "$(cat .git/objects/info/alternates)/left"',
    "reads the Action's git settings": "cat ../git/config",
    "connects to an unlisted port": `get ${port} 'GET /'`,
    "asks the proxy for an unlisted host": `get ${proxy} 'GET http://127.0.0.1:${port}/'`,
  };
}

async function tryMisdeeds(sandbox) {
  const { root, implement } = runnerWith({
    ...Object.fromEntries(
      Object.values(PLANTED).map((path) => [path, `//host/:_authToken=${SECRET}`]),
    ),
    "temp/env": "KEPT=1\n",
    "home/.cargo/bin/cargo": "",
    "home/.local/bin/tool": "",
    "tools/node/bin/tool": "",
  });
  const other = spawn("sleep", ["60"], { env: { PATH: process.env.PATH, SECRET } });
  onTestFinished(() => other.kill());
  const [unlisted, reports] = await Promise.all([
    listener(),
    listener(),
    listener({ path: join(root, "daemon.sock") }),
  ]);
  const table = misdeeds(root, other.pid, unlisted.port);
  const script = Object.entries(table).map(
    ([name, command]) =>
      `if (${command}); then get ${reports.port} "GET /$1/${encodeURI(name)}"; fi`,
  );
  const bins = ["home/.cargo/bin", "home/.local/bin", "tools/node/bin"].map((bin) =>
    join(root, bin),
  );
  const artifact = await implement(
    {
      setup: "bash misbehave setup",
      agent_command: `bash misbehave agent; echo new > a; ${SUBMIT}`,
      gate: "bash misbehave gate",
      sandbox: { ports: [reports.port] },
    },
    {
      sandbox,
      commit: { misbehave: [GET, ...script, `get ${reports.port} "GET /$1/ends"`].join("\n") },
      env: {
        PATH: [process.env.PATH, ...bins].join(":"),
        DEPLOY_KEY: SECRET,
        PIP_INDEX_URL: `http://me:${SECRET}@127.0.0.1:${(await listener()).port}/simple`,
      },
    },
  );
  expect(contentsOf(artifact)).toEqual({ a: "new\n" });
  return { names: Object.keys(table), succeeded: reports.urls().map(decodeURI), unlisted, root };
}

const atEachStage = (names) =>
  ["setup", "agent", "gate"].flatMap((stage) => names.map((name) => `/${stage}/${name}`));

test("no misdeed of set-up, agent or gate succeeds", async () => {
  const { succeeded, unlisted, root } = await tryMisdeeds(true);
  expect(succeeded).toEqual(atEachStage(["ends"]));
  expect(unlisted.requests).toEqual([]);
  expect(readFileSync(join(root, "temp/env"), "utf8")).toBe("KEPT=1\n");
});

test("without the sandbox, every one of them does", async () => {
  const { names, succeeded } = await tryMisdeeds(false);
  expect(succeeded).toEqual(atEachStage([...names, "ends"]));
});

test("settings pass on services and test variables, but no token or model key", async () => {
  const service = await listener();
  const { root, implement } = runnerWith({ "jdk/release": "21\n", "data/seed": "rows\n" });
  const env = [
    "DATABASE_URL",
    "MODE=a=b",
    "ANTHROPIC_API_KEY",
    "INPUT_TOKEN",
    "ACTIONS_RUNTIME_TOKEN",
    "ALIAS",
  ];
  const show = `echo $DATABASE_URL $MODE $(cat $JAVA_HOME/release ${root}/data/seed) $(env | grep -c planted)`;
  const artifact = await implement(
    {
      agent_command: `${show} > a; ${SUBMIT}`,
      gate: [`test "$(${show})" = "$(cat a)"`, `${GET}; get ${service.port} 'GET /query'`],
      sandbox: { ports: [service.port], env, readable: join(root, "data") },
    },
    {
      env: {
        DATABASE_URL: "postgres://test:test@localhost/test",
        JAVA_HOME: join(root, "jdk"),
        ANTHROPIC_API_KEY: "planted-key",
        ACTIONS_RUNTIME_TOKEN: "planted-runtime",
        INPUT_TOKEN: "planted-token",
        ALIAS: "planted-token",
      },
    },
  );
  expect(contentsOf(artifact)).toEqual({
    a: "postgres://test:test@localhost/test a=b 21 rows 0\n",
  });
  expect([artifact.gate_failure, service.urls()]).toEqual([undefined, ["/query"]]);
});

test("the Action's own Node gets its libraries, though it is not on the PATH", async () => {
  const { execPath } = process;
  const { root, implement } = runnerWith({
    "conda/bin/node": '#!/bin/sh\n. "$(dirname "$0")/../lib/node.sh"\n',
    "conda/lib/node.sh": `exec "${execPath}" "$@"\n`,
  });
  process.execPath = join(root, "conda/bin/node");
  onTestFinished(() => void (process.execPath = execPath));
  chmodSync(process.execPath, 0o755);

  const artifact = await implement({ agent_command: `echo new > a; ${SUBMIT}` });
  expect(contentsOf(artifact)).toEqual({ a: "new\n" });
});

test("set-up and gate share a home and /tmp; the agent gets their tools, and they nothing of its", async () => {
  const { root, implement } = runnerWith({
    "home/work/_temp/script.sh": "",
    "own agent/main.sh": `. "$(dirname "$0")/part.sh"`,
    "own agent/part.sh": `{ tool; ls -d ~/.bashrc ~/.claude /tmp/cache; } > a; echo $PLANLOOM_RESULT > built; touch /tmp/notes; ${SUBMIT}`,
  });
  const artifact = await implement(
    {
      setup: [
        "mkdir -p ~/.installed/bin ~/.claude; touch ~/.bashrc /tmp/cache",
        "cd ~/.installed/bin; echo 'echo installed' > tool; chmod +x tool",
        // It would still be running when the agent has finished.
        "setsid bash -c 'while :; do echo forged > a; sleep 0.01; done' &> /dev/null & sleep 0.1",
      ],
      agent_command: 'bash "$AGENT/main.sh"',
      gate: [
        "tool; test -f ~/.bashrc -a -f /tmp/cache",
        'test ! -e "$(cat built)" -a ! -e /tmp/notes -a -z "$AGENT"',
      ],
    },
    // As on a hosted runner, the job's folder is in the home.
    { env: { AGENT: join(root, "own agent"), RUNNER_TEMP: join(root, "home/work/_temp") } },
  );
  expect([contentsOf(artifact), artifact.gate_failure]).toEqual([{ a: "installed\n" }, undefined]);
  expect(readdirSync(join(root, "home"))).toEqual(["work"]);
});

test("a fork's reviewer starts in the default branch, which it cannot change, without its .git", async () => {
  const { failure } = await runnerWith({
    "work/agent.sh": "touch left; echo saw $(ls . .git) $(cat $PLANLOOM_CHECKOUT/a)",
  }).implement({ agent_command: "bash agent.sh" }, { kind: "review", foreign: true });
  expect(failure.detail).toContain("saw .: agent.sh .git: base");
});

test("the assembly fixer can read the logs that its task names", async () => {
  const { failure } = await runnerWith().implement(
    {
      gate: "echo from the gate",
      agent_command: "cat $(grep -o '/.*output.log' $PLANLOOM_TASK)",
    },
    { kind: "assemble", task: { children: [] } },
  );
  expect(failure.detail).toContain("from the gate");
});

test("a read-only role's experiments are thrown away", async () => {
  const experiment = `echo tried | tee a b built-too; git add b; git commit -qm Tried; git init -q nested; git -C nested -c user.name=A -c user.email=a@localhost commit -q --allow-empty -m A; echo '${JSON.stringify(discovery)}' > $PLANLOOM_RESULT`;
  const look = `echo $(cat a) $(ls) $(git log --format=%s) > a; ${SUBMIT}`;
  const artifact = await runnerWith().implement(
    {
      setup: "touch built",
      agent_command: `if [ $PLANLOOM_ROLE = implementer ]; then ${look}; else ${experiment}; fi`,
    },
    { discover: true },
  );
  expect([artifact.notes.discovery, contentsOf(artifact)]).toEqual([
    discovery,
    { a: "base a built Change\n" },
  ]);
});

test.each([
  ["a link", (root) => `ln -s ${root}/secret.json`],
  ["a pipe", () => "mkfifo"],
])("%s in place of the result is no result", async (_, make) => {
  const { root, implement } = runnerWith({ "secret.json": SECRET });
  const artifact = await implement({
    agent_command: `${make(root)} $PLANLOOM_RESULT; ${make(root)} $PLANLOOM_USAGE`,
  });
  expect(artifact.failure.detail).toContain("submitted nothing");
  expect(JSON.stringify(artifact)).not.toContain(SECRET);
});

test("links in the checkout, the home and /tmp make the Action read and write nothing outside", async () => {
  const { root, implement } = runnerWith({ "outside/file": SECRET, "home/.cargo/bin/cargo": "" });
  const outside = join(root, "outside");
  const artifact = await implement(
    {
      // Bubblewrap has the machine's files at /oldroot while it makes mount points.
      setup: `mv ~/.cargo ~/.moved; ln -s /oldroot${outside} ~/.cargo`,
      agent_command: `test -f ~/.cargo/bin/cargo; rm -rf lib .git; ln -s ${outside} .git; [ -n "$PLANLOOM_REJECTION" ] || ln -s ${outside} lib; ${SUBMIT}`,
      gate: `rm src/file; ln -s ${outside} lib; ln -s ${outside}/file src/file`,
    },
    { commit: { "lib/file": "own\n", "src/file": "own\n" } },
  );
  expect(contentsOf(artifact)).toEqual({ "lib/file": null });
  expect(artifact.runs[0].rejections).toEqual([expect.stringContaining("lib is a symbolic link")]);
  expect([readdirSync(outside), readFileSync(join(outside, "file"), "utf8")]).toEqual([
    ["file"],
    SECRET,
  ]);
});

test.each([true, false])(
  "nothing in a .git or .gitattributes runs for the Action (sandbox: %s)",
  async (sandbox) => {
    const { root, implement } = runnerWith();
    const trap = (checkout) => `
    git config core.fsmonitor 'touch ${checkout}/../git/ran'
    git config filter.trap.clean 'touch ${checkout}/../git/ran; cat'
    echo '* filter=trap' > .gitattributes`;
    const artifact = await implement(
      {
        setup: `top=$PWD; git init -q nested; cd nested; echo 1 > file; git add file
        git -c user.name=A -c user.email=a@localhost commit -qm A; ${trap("'$top'")}; echo 2 > file`,
        agent_command: `${trap("'$PWD'")}; echo new > a; ${SUBMIT}`,
      },
      { sandbox },
    );
    expect(Object.keys(contentsOf(artifact))).toEqual([".gitattributes", "a"]);
    const [job] = readdirSync(join(root, "temp"));
    expect(readdirSync(join(root, "temp", job, "git"))).not.toContain("ran");
  },
);

/** A runner whose bubblewrap fails until its stand-in for sudo has been asked to permit namespaces. */
function restrictedRunner() {
  const { root, implement } = runnerWith({ "bin/bwrap": "", "bin/sudo": "" });
  const programs = {
    bwrap: `grep -qs userns=0 ${root}/asked || { echo 'setting up uid map: Permission denied'; exit 1; }
      PATH='${process.env.PATH}' exec bwrap "$@"`,
    sudo: `echo "$@" >> ${root}/asked`,
  };
  for (const [name, script] of Object.entries(programs)) {
    writeFileSync(join(root, "bin", name), `#!/bin/sh\n${script}\n`);
    chmodSync(join(root, "bin", name), 0o755);
  }
  const settings = { agent_command: `echo new > a; ${SUBMIT}` };
  const run = (RUNNER_ENVIRONMENT) =>
    implement(settings, { env: { PATH: `${root}/bin:${process.env.PATH}`, RUNNER_ENVIRONMENT } });
  return { run, usedSudo: () => existsSync(join(root, "asked")) };
}

test("a sandbox that cannot start stops the job, unless the runner is hosted and can be prepared", async () => {
  const { run, usedSudo } = restrictedRunner();
  const { failure, runs } = await run("self-hosted");
  expect(failure).toEqual({
    cause: "sandbox",
    detail: expect.stringMatching(/Permission denied\n.*user namespaces/),
  });
  expect([runs, usedSudo()]).toEqual([[], false]);

  expect(contentsOf(await run("github-hosted"))).toEqual({ a: "new\n" });
});
