import { zipSync } from "fflate";
import { stringify } from "yaml";
import { ARTIFACT_FILE, ARTIFACT_NAME } from "../../../contracts/artifact.ts";
import { blobId } from "../../../contracts/change.ts";
import {
  CONTRACT_VERSION,
  hashJob,
  JOB_FILE,
  jobRef,
  unpackJob,
  WORKFLOW_PATH,
} from "../../../contracts/job.ts";

export const JOB_USD = 0.5;

export const CI_WORKFLOW = {
  ".github/workflows/ci.yml": stringify({
    on: { pull_request: null, merge_group: null },
    jobs: { test: { "runs-on": "ubuntu-latest" } },
  }),
};

/** Stands in for the Action, with a script for each kind of job, and for the repository's CI. */
export class Jobs {
  /** Every run that got past the guard and so cost money: `{repo, run, job, startedAt, product, endedAt}`. */
  paid = [];
  /** How many runs the guard has stopped. */
  guarded = 0;
  #options;

  /**
   * `lengthOf(job)` and `ciLength()` are times. `ciPasses(occasion)` judges a run of CI.
   * `upload(run, zip)` returns what reaches GitHub of an artifact.
   */
  constructor(options) {
    this.#options = options;
  }

  async run(occasion) {
    const { run } = occasion;
    const { ciLength, ciPasses, upload } = this.#options;
    if (run.path !== WORKFLOW_PATH) {
      await work(run, ciLength());
      const failed = !ciPasses(occasion);
      return { failed, log: failed ? "##[error]A test fails.\n" : "" };
    }
    const artifact = { version: CONTRACT_VERSION, runs: [], ...(await this.#perform(occasion)) };
    const files = { [ARTIFACT_FILE]: Buffer.from(JSON.stringify(artifact)) };
    const zip = upload(run, Buffer.from(zipSync(files, { level: 0 })));
    if (zip)
      run.artifacts.push({ id: occasion.hub.nextId(), name: ARTIFACT_NAME, zip, finalized: true });
    return { failed: !zip, log: "" };
  }

  async #perform({ repo, run, event: { inputs } }) {
    const { agents, lengthOf } = this.#options;
    const { git } = repo;
    if (repo.runs.some((other) => other.id < run.id && other.title === run.title)) {
      this.guarded += 1;
      return { failure: { cause: "duplicate", detail: "An earlier run has this job." } };
    }
    const json =
      inputs.task === jobRef(inputs.job)
        ? git.text(git.files(inputs.task).get(JOB_FILE))
        : unpackJob(inputs.task);
    const job = JSON.parse(json);
    const record = { repo, run, job, startedAt: Date.now() };
    this.paid.push(record);
    await work(run, lengthOf(job));

    const write = (path, text) => ({
      path,
      before: git.files(job.commit).get(path) ?? null,
      after: { mode: "100644", sha: blobId(Buffer.from(text)) },
      base64: Buffer.from(text).toString("base64"),
    });
    record.product = run.cancel.signal.aborted
      ? { failure: { cause: "crash", detail: "It was cancelled." } }
      : agents[job.kind]({ job, task: job.task, repo, git, write });
    record.endedAt = Date.now();
    const account = {
      role: job.kind,
      engine: "command",
      usd: JOB_USD,
      rejections: [],
      coercions: [],
    };
    return { task_hash: hashJob(json), runs: [account], ...record.product };
  }
}

function work(run, ms) {
  return new Promise((resolve) => {
    setTimeout(resolve, ms);
    run.cancel.signal.addEventListener("abort", resolve);
  });
}
