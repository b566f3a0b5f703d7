export interface StagePlan {
  start: string;
  url: string;
  readySeconds: number;
  /** The Action's port, to which the browser's server speaks MCP once the app answers. */
  port: number;
  /** Node's arguments for that server. */
  server: string[];
}

/** The arguments that make Node start the app and then the browser's server, in one sandbox. */
export function stageArguments(plan: StagePlan): string[] {
  return ["--eval", `(${stage.toString()})()`, "--", JSON.stringify(plan)];
}

/** Runs inside the sandbox from its own source text, so it can use nothing else of the bundle. */
async function stage(): Promise<void> {
  const { spawn } = process.getBuiltinModule("node:child_process");
  const events = process.getBuiltinModule("node:events");
  const { mkdtempSync } = process.getBuiltinModule("node:fs");
  const { createServer } = process.getBuiltinModule("node:http");
  const { connect } = process.getBuiltinModule("node:net");
  const { setTimeout: sleep } = process.getBuiltinModule("node:timers/promises");
  const { start, url, readySeconds, port, server } = JSON.parse(process.argv[1] ?? "") as StagePlan;
  process.title = "planloom-stage";

  const deadline = Date.now() + readySeconds * 1000;
  const answers = (): Promise<boolean> =>
    fetch(url, {
      redirect: "manual",
      signal: AbortSignal.timeout(Math.max(1, Math.ceil(deadline - Date.now()))),
    }).then(
      // A gateway answers with these until the app behind it is up.
      ({ status }) => status < 502,
      () => false,
    );
  async function startApp(): Promise<string | undefined> {
    if (await answers()) return `Another program already answers at ${url}.`;
    const app = spawn("bash", ["--noprofile", "--norc", "-eo", "pipefail", "-c", start], {
      stdio: ["ignore", "inherit", "inherit"],
    });
    while (!(await answers())) {
      // A command that succeeds may have left the app running in the background.
      const ending = app.exitCode || app.signalCode;
      if (ending) return `The command ended with ${ending} before ${url} answered.`;
      if (Date.now() > deadline) return `${url} did not answer within ${readySeconds} seconds.`;
      await sleep(100);
    }
    return undefined;
  }
  const fault = await startApp();
  if (fault) return void process.stderr.write(`${fault}\n`, () => process.exit(1));

  // The browser's proxy for all but the app. Unlike a list of origins, it holds for redirects too.
  const wall = createServer((_, response) =>
    response.writeHead(403).end("This browser reaches only the app under test."),
  );
  await events.once(wall.listen(0, "127.0.0.1"), "listening");
  const proxy = `--proxy-server=http://127.0.0.1:${(wall.address() as { port: number }).port}`;
  // In the checkout, its files would make a development server reload the page.
  const output = mkdtempSync(`${process.env["RUNNER_TEMP"] ?? "/tmp"}/playwright-`);
  const browser = spawn(process.execPath, [...server, proxy, `--output-dir=${output}`], {
    stdio: ["pipe", "pipe", "inherit"],
  }).on("exit", () => process.exit());
  browser.stdout.pipe(connect(port, "127.0.0.1")).pipe(browser.stdin);
}
