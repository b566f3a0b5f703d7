import { posix } from "node:path";
import { blobId, FOLDER_MODE } from "../../contracts/change.ts";
import type { Job } from "../../contracts/job.ts";
import type { Settings } from "../../contracts/settings.ts";
import type { TestLayout } from "../../contracts/spec/skeletons/layout.ts";
import type { TestOrder, WrittenTest } from "../../contracts/spec/skeletons/order.ts";
import type { Spec } from "../../contracts/spec/spec.ts";
import { branchRef } from "../flow/lookup.ts";
import { chooseLayout, LAYOUT_FILES } from "../flow/spec/layout.ts";
import { Project } from "../flow/upkeep/toolchains/project.ts";
import type { RepoClient } from "../github/client.ts";
import { requireRef } from "../github/refs.ts";
import { readTexts } from "../github/repos.ts";
import { readSnapshot } from "../github/trees.ts";
import { OUT_OF_TIME } from "../solver/skeletons.ts";
import type { Handler, Services } from "./context.ts";

/** For the trial of all of a version's tests. */
const TRIAL_SECONDS = 60;
/** For tests that have passed the trial, on a machine that may be much busier now. */
const WRITING_SECONDS = 10 * TRIAL_SECONDS;

export async function readLayout(
  client: RepoClient,
  branch: string,
  settings: Settings,
): Promise<TestLayout> {
  const head = await requireRef(client, branchRef(branch));
  const names = [...(await readSnapshot(client, head, [])).entries.keys()];
  const texts = await readTexts(client, head, names, LAYOUT_FILES);
  return chooseLayout(new Project(names, texts), settings);
}

/** Writes each property test on trial, and returns the requirements that got none in time. */
export async function findUngenerated(
  { writeSkeletons }: Services,
  spec: Spec,
  bound: Spec[],
): Promise<string[]> {
  const ids = spec.requirements.filter(({ verify }) => verify === "prop_test").map(({ id }) => id);
  // Whether a test can be written depends on neither its language nor its name.
  const layout: TestLayout = { runner: "node", folder: "." };
  const names = Object.fromEntries(ids.map((id) => [id, "trial"]));
  const { tests, failure } = await writeSkeletons({ spec, bound, layout, names }, TRIAL_SECONDS);
  if (failure && failure !== OUT_OF_TIME) throw notGenerated(failure);
  return ids.filter((id) => !tests.some(({ requirement }) => requirement === id));
}

async function writeAll({ writeSkeletons }: Services, order: TestOrder): Promise<WrittenTest[]> {
  const { tests, failure } = await writeSkeletons(order, WRITING_SECONDS);
  if (failure) throw notGenerated(failure);
  return tests;
}

function notGenerated(failure: string): Error {
  return new Error(`The spec's tests could not be generated (${failure}).`);
}

export async function withTests(services: Services, job: Job, order?: TestOrder): Promise<Job> {
  if (!order || job.kind !== "implement") return job;
  const files = (await writeAll(services, order)).map(({ path, text }) => [path, text]);
  return { ...job, skeletons: { ...job.skeletons, ...Object.fromEntries(files) } };
}

/** Which of a plan's tests, helpers and benchmarks a commit has, and which tests are not as generated. */
export const readTests: Handler<"read-tests"> = async (context, asked) => {
  const { key, commit, beside, prefix, tests } = asked;
  const { entries } = await readSnapshot(context.client, commit, beside);
  const folders = beside.map((path) => posix.dirname(path));
  const own = [...entries].filter(
    ([path, { mode }]) =>
      mode !== FOLDER_MODE &&
      folders.includes(posix.dirname(path)) &&
      posix
        .basename(path)
        .replace(/^test_/, "")
        .startsWith(prefix),
  );
  const differing = (tests ? await writeAll(context, tests) : [])
    .filter(({ path, text }) => entries.get(path)?.sha !== blobId(Buffer.from(text)))
    .map(({ path }) => path);
  return { key, paths: own.map(([path]) => path), differing };
};
