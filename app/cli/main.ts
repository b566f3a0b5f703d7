import { Command, CommanderError, Option } from "commander";
import manifest from "../../package.json" with { type: "json" };
import { UsageError } from "./usage.ts";

const WRONG_USAGE = 2;

const program = new Command("planloom")
  .description(manifest.description)
  .version(manifest.version)
  .exitOverride()
  .showHelpAfterError();

function local(name: string): Command {
  return withAgents(name).option("--repo <dir>", "the git repository to work on", ".");
}

function withAgents(name: string): Command {
  return program
    .command(name)
    .option("--config <file>", "settings to use in place of .github/planloom.yml")
    .option("--no-sandbox", "run set-up, agents and the gate with your own permissions")
    .option("--json", "print only JSON on standard output");
}

// Each command is loaded when it is called, so that the quick ones do not wait for the App.
program
  .command("serve")
  .description("run the GitHub App; with no credentials, register it first")
  .option("--org <name>", "the organisation to register the App for")
  .option(
    "--webhook-url <url>",
    "the public address at which GitHub reaches the App, for registering",
  )
  .action(async (options) => exit(await (await import("./serve.ts")).serve(options)));

program
  .command("backup")
  .description("copy the SQLite database, even while the App runs")
  .argument("<file>", "a file that does not exist yet")
  .action(async (file) => exit((await import("./backup.ts")).backUp(file)));

local("try")
  .description("run a whole plan on a local repository, and add its branch there")
  .argument("[request]", "what to do; the first line is the title")
  .option("--request-file <file>", "read the request from a file")
  .option("--spec", "agree a formal spec first, and approve it if its checks find no fault")
  .addOption(new Option("--docs", "write documentation only").conflicts("spec"))
  .action(async (request, options) =>
    exit(await (await import("./try.ts")).tryPlan(request, options)),
  );

local("playground")
  .description("keep a local GitHub and the App running, for any GitHub client")
  .option("--rate-limits", "hold the App to GitHub's rate limits and pace")
  .action(async (options) => exit(await (await import("./playground.ts")).keepPlayground(options)));

withAgents("eval")
  .description("review changes with planted defects, and report what was caught and the cost")
  .option("--case <name...>", "run only these cases")
  .action(async (options) => exit(await (await import("./eval/evaluate.ts")).evaluate(options)));

program
  .command("validate")
  .description("check a role's result, and print its canonical form")
  .argument("<role>")
  .argument("<file>", "the result, as JSON")
  .option("--task <file>", "the task that it answers, as JSON")
  .option("--json", "print a rejection as JSON too")
  .action(async (role, file, options) =>
    exit(await (await import("./validate.ts")).validateFile(role, file, options)),
  );

program
  .command("config")
  .description("check a settings file, and print the resolved settings")
  .argument("[file]", "by default .github/planloom.yml")
  .option("--organisation <file>", "the organisation's defaults, to read under it")
  .option("--json", "print errors as JSON too")
  .action(async (file, options) =>
    exit(await (await import("./config.ts")).showConfig(file, options)),
  );

program
  .command("spec")
  .description("check that a spec's requirements agree, and cover every input")
  .argument("<file>", "the spec, as YAML or JSON")
  .option("--json", "print only JSON on standard output")
  .action(async (file, options) =>
    exit(await (await import("./spec.ts")).checkSpecFile(file, options)),
  );

program
  .command("doctor")
  .description("check the App and its repositories, and say how to fix each fault")
  .argument("[owner/repo]", "check this one alone, and run its set-up and gate in a job")
  .option("--json", "print only JSON on standard output")
  .action(async (slug, options) => exit(await (await import("./doctor.ts")).doctor(slug, options)));

function exit(succeeded: boolean): void {
  process.exitCode = succeeded ? 0 : 1;
}

try {
  await program.parseAsync();
} catch (error) {
  if (error instanceof UsageError) console.error(`planloom: ${error.message}`);
  else if (!(error instanceof CommanderError)) throw error;
  process.exitCode = error instanceof CommanderError && error.exitCode === 0 ? 0 : WRONG_USAGE;
}
