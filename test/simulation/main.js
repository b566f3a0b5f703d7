import { InvalidArgumentError, program } from "commander";
import { runSeed } from "./run-seed.js";
import { START } from "./world/time.js";

const COUNTS = ["injected", "checked", "stewardship"];

export async function main() {
  program
    .name("npm run simulate --")
    .argument("[seeds]", "one seed, or a range such as 1-10000", range, [1, 200])
    .option("--every <n>", "run the first seed and each nth after it", step, 1)
    .option("--trace", "print all that happens, and each issue as it ends")
    .option("--json", "print the totals as JSON")
    .parse();
  const [[first, last]] = program.processedArgs;
  const { every, trace, json } = program.opts();

  const totals = { seeds: 0, injected: {}, checked: {}, stewardship: {}, failures: [] };
  const before = process.cpuUsage();
  for (let seed = first; seed <= last; seed += every) {
    totals.seeds += 1;
    const outcome = await runSeed(seed, trace && printStep);
    for (const kind of COUNTS)
      for (const [name, count] of Object.entries(outcome[kind]))
        totals[kind][name] = (totals[kind][name] ?? 0) + count;
    if (trace) outcome.repo.issues.forEach(printIssue);
    for (const failure of outcome.failures) {
      totals.failures.push({ seed, failure });
      if (!json) console.log(`Seed ${seed}: ${failure.replace(/\s+/g, " ").slice(0, 400)}`);
    }
  }
  const { user, system } = process.cpuUsage(before);
  const failing = new Set(totals.failures.map(({ seed }) => seed));
  process.exitCode = failing.size > 0 ? 1 : 0;

  if (json) console.log(JSON.stringify(totals));
  else {
    for (const kind of COUNTS) {
      const counts = Object.entries(totals[kind]).map(([name, count]) => `  ${name}: ${count}`);
      console.log([`${kind}:`, ...counts.toSorted()].join("\n"));
    }
    const cpuMs = Math.round((user + system) / 1000 / totals.seeds);
    console.log(`${failing.size} of ${totals.seeds} seeds failed, at ${cpuMs} ms of CPU a seed.`);
    if (failing.size > 0)
      console.log(`To replay one: npm run simulate -- ${String([...failing][0])} --trace`);
  }
}

function printStep(line, body) {
  const time = new Date(Date.now() - START).toISOString().slice(11, 23);
  console.log(`${time} ${line} ${(body ?? "").replace(/(\\n|\s)+/g, " ").slice(0, 200)}`);
}

function printIssue({ number, title, state, labels, comments, pull }) {
  const kind = pull ? `${pull.head.ref} into ${pull.base.ref}` : labels.join(", ");
  console.log(`\n#${number} ${title} (${pull?.merge ? "merged" : state}; ${kind})`);
  const written = [...comments, ...(pull?.reviews ?? []), ...(pull?.comments ?? [])];
  for (const { user: author, body } of written.toSorted((a, b) => a.id - b.id))
    console.log(`  ${author.login}: ${body.replace(/\s+/g, " ").slice(0, 600)}`);
}

function step(text) {
  if (/^[1-9]\d*$/.test(text)) return Number(text);
  throw new InvalidArgumentError("Give a whole number from 1 up.");
}

function range(text) {
  const [, from, to = from] = /^(\d+)(?:-(\d+))?$/.exec(text) ?? [];
  if (Number(from) <= Number(to)) return [Number(from), Number(to)];
  throw new InvalidArgumentError("Give a seed, or a range such as 1-10000.");
}
