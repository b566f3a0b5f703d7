import { compose, type ChangedPath } from "../../contracts/change.ts";
import type { Clash, Found, Needs, Stack } from "../flow/jobs/source.ts";
import { branchRef } from "../flow/lookup.ts";
import { currentName } from "../flow/reach/sites.ts";
import { createCommit, fitOf } from "../github/commits.ts";
import { readDiff } from "../github/diffs.ts";
import { mergeBase, readRef } from "../github/refs.ts";
import { readBotFindings } from "../github/reviews.ts";
import { readSnapshot, withChange } from "../github/trees.ts";
import { loadArtifact } from "../store/jobs.ts";
import { holdCommit } from "./branches.ts";
import type { Context, Handler } from "./context.ts";
import { ourLogins } from "./conversation.ts";
import { readOpenWork } from "./open-work.ts";

type Start = Pick<Found, "commit" | "base">;

/** Looks up all that a job's task needs, so that the dispatch itself can be repeated to the letter. */
export const locate: Handler<"locate"> = async (
  context,
  { job, from, surveys = {}, diffs = [], ...wanted },
) => {
  const { github, client, db, plan } = context;
  const [start, openWork, trees, related, bots] = await Promise.all([
    startOf(context, from),
    wanted.openWork ? readOpenWork(context, wanted.proposals) : [],
    Promise.all(
      Object.entries(surveys).map(
        async ([repo, id]) => [repo, (await loadArtifact(db, id)).tree ?? { outline: [] }] as const,
      ),
    ),
    Promise.all(
      diffs.map(async (source) => ({
        repo: source.repo,
        title: source.title,
        diff: await readDiff(
          await github.repo(plan.installation, currentName(plan, source.repo)),
          source,
        ),
      })),
    ),
    wanted.botsOn ? botsOn(context, wanted.botsOn) : undefined,
  ]);
  if (typeof start === "string") return { job, clash: start };
  const beside = wanted.beside && (await firstHead(context, [branchRef(wanted.beside)]));
  const other = beside ?? wanted.mergeBaseWith;
  const base = other ? await mergeBase(client, other, start.commit) : start.base;
  return {
    job,
    commit: start.commit,
    base,
    beside,
    openWork,
    trees: Object.fromEntries(trees),
    related,
    bots,
  };
};

async function botsOn(context: Context, number: number): Promise<Found["bots"]> {
  return readBotFindings(context.client, number, await ourLogins(context));
}

async function startOf(context: Context, from: Needs["from"]): Promise<Start | Clash> {
  if ("commit" in from) return from;
  if ("layers" in from) return buildStack(context, from);
  return { commit: await firstHead(context, from.refs) };
}

async function firstHead({ client }: Context, refs: readonly string[]): Promise<string> {
  for (const ref of refs) {
    const head = await readRef(client, ref);
    if (head) return head;
  }
  throw new Error(`${refs.at(-1)} does not exist.`);
}

async function buildStack(
  context: Context,
  { branch, layers, carry = [], hold }: Stack,
): Promise<Start | Clash> {
  const { client } = context;
  const head = await firstHead(context, [branchRef(branch)]);
  const paths = [...layers, carry].flat().map(({ path }) => path);
  if (paths.length === 0) return { commit: head, base: head };

  let snapshot = await readSnapshot(client, head, paths);
  let below: ChangedPath[] = [];
  for (const layer of layers) {
    // A layer may have landed since the stack was asked for.
    const fit = fitOf(snapshot, layer);
    if (fit === "conflicts") return "layers";
    if (fit === "fits") [snapshot, below] = [withChange(snapshot, layer), compose(below, layer)];
  }
  if (fitOf(snapshot, carry) !== "fits") return "carry";

  const commitOn = async (parent: string, files: ChangedPath[], message: string): Promise<string> =>
    files.length === 0
      ? parent
      : createCommit(client, {
          message,
          parents: [parent],
          baseTree: (await readSnapshot(client, parent, [])).tree,
          files,
        });
  const base = await commitOn(head, below, "Stack the changes of dependencies");
  const commit = await commitOn(base, carry, "Carry earlier work onto the stack");
  if (commit !== head) await holdCommit(context, hold, commit);
  return { commit, base };
}
