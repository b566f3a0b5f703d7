import { posix } from "node:path";
import { blobId } from "../contracts/change.ts";
import type { JobOf } from "../contracts/job.ts";
import type { Finding } from "../contracts/role.ts";
import { missingFiles } from "../contracts/spec/skeletons/obligation.ts";
import type { Session } from "./session.ts";

/**
 * Makes the spec's generated tests in the checkout what the App sent, and returns those that were
 * not. Git writes them, since it follows no link that an agent may have put in their way.
 */
export async function placeSkeletons(
  { repository }: Session,
  { skeletons = {} }: JobOf<"implement">,
): Promise<string[]> {
  const paths = Object.keys(skeletons);
  if (paths.length === 0) return [];
  const tree = await repository.snapshot();
  const listed = await repository.gitList(["ls-tree", "-z", tree, "--", ...paths]);
  const wrong = Object.entries(skeletons).filter(([path, text]) =>
    text === null
      ? listed.some((entry) => entry.endsWith(`\t${path}`))
      : !listed.includes(`100644 blob ${blobId(Buffer.from(text))}\t${path}`),
  );
  for (const [path, text] of wrong) {
    if (text === null) {
      await repository.git(["rm", "-qf", "--", path]);
      continue;
    }
    const blob = await repository.git(["hash-object", "-w", "--stdin"], { input: text });
    await repository.git([
      "update-index",
      "--add",
      "--replace",
      "--cacheinfo",
      "100644",
      blob,
      path,
    ]);
    await repository.git(["checkout-index", "-fu", "--", path]);
  }
  return wrong.map(([path]) => path);
}

/** What keeps finished work from meeting its obligations, while the agent can still mend it. */
export async function checkObligations(
  session: Session,
  job: JobOf<"implement">,
): Promise<Finding[]> {
  const { obligations = [] } = job.task;
  const restored = await placeSkeletons(session, job);
  const wanted = obligations.flatMap(({ path, helper }) => helper ?? path ?? []);
  const folders = [...new Set(wanted.map((path) => `${posix.dirname(path)}/`))];
  const paths =
    folders.length > 0
      ? await session.repository.gitList([
          "ls-tree",
          "-z",
          "--name-only",
          await session.repository.snapshot(),
          "--",
          ...folders,
        ])
      : [];
  return [
    ...restored.map(
      (path) =>
        `${path} is Planloom's to write, so your change to it has been undone. Make the code pass the test as it is. If the requirement is wrong, report a spec_defect.`,
    ),
    ...missingFiles(obligations, paths).map(({ problem }) => problem),
  ].map((problem) => ({ field: "change", problem }));
}
