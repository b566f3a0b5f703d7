import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { readInputs } from "../../action/inputs.ts";
import { runJob } from "../../action/run-job.ts";
import { CONTRACT_VERSION, packJob } from "../../contracts/job.ts";

/** Runs one job on the repository at `origin`, with no App. `folder` stands for the runner. */
export async function runLoneJob(origin, folder, job, env) {
  const api = createServer((_, response) =>
    response.setHeader("content-type", "application/json").end('{"workflow_runs":[]}'),
  );
  await once(api.listen(0, "127.0.0.1"), "listening");
  const event = join(folder, "event.json");
  writeFileSync(event, JSON.stringify({ repository: { clone_url: `file://${origin}` } }));
  try {
    const inputs = await readInputs({
      PATH: process.env.PATH,
      HOME: folder,
      GITHUB_API_URL: `http://127.0.0.1:${api.address().port}`,
      GITHUB_EVENT_PATH: event,
      GITHUB_REPOSITORY: "acme/shop",
      GITHUB_RUN_ATTEMPT: "1",
      GITHUB_RUN_ID: "1",
      GITHUB_TRIGGERING_ACTOR: "planloom[bot]",
      GITHUB_WORKSPACE: folder,
      INPUT_APP: "planloom[bot]",
      INPUT_JOB: "job",
      INPUT_TASK: packJob(
        JSON.stringify({ version: CONTRACT_VERSION, id: "job", task: {}, ...job }),
      ),
      INPUT_TOKEN: "dummy",
      RUNNER_TEMP: folder,
      RUNNER_TOOL_CACHE: folder,
      ...env,
    });
    return await runJob(inputs, new AbortController().signal);
  } finally {
    api.close();
  }
}
