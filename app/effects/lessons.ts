import { isUtf8 } from "node:buffer";
import { type ChangedFile, sameEntry } from "../../contracts/change.ts";
import { Ledger, LEDGER_PATH } from "../../contracts/lessons.ts";
import { messageOf } from "../../contracts/text.ts";
import { branchRef } from "../flow/lookup.ts";
import type { LedgerCommit, LedgerResult } from "../flow/memory/lessons.ts";
import type { RepoClient } from "../github/client.ts";
import { createCommit, fileIn, newFiles, parentOf } from "../github/commits.ts";
import { isRefusal, isTransient } from "../github/errors.ts";
import { mergeBase, readRef, requireRef } from "../github/refs.ts";
import { originAt, readSnapshot } from "../github/trees.ts";
import { move } from "./branches.ts";
import type { Context, Handlers } from "./context.ts";

export const lessonHandlers: Handlers<"write-lessons" | "lift-lessons"> = {
  async "write-lessons"(context, { learn, unlearn, lifted, ...commit }) {
    const { client } = context;
    const write = async (): Promise<LedgerResult> => {
      const ledger = await readLedger(client, commit.parent);
      const before = ledger.toString();
      if (lifted)
        ledger.replay(await readLedger(client, lifted.base), await readLedger(client, lifted.head));
      for (const lesson of unlearn) ledger.unlearn(lesson);
      for (const lesson of learn) ledger.learn(lesson);
      const after = ledger.toString();
      if (after === before) return {};
      return push(context, commit, newFiles({ [LEDGER_PATH]: Buffer.from(after) }));
    };
    return { learn, unlearn, ...(await write().catch(asRefusal)) };
  },

  async "lift-lessons"(context, { target, ...commit }) {
    const { client } = context;
    const tip = await requireRef(client, branchRef(target));
    const base = await mergeBase(client, tip, commit.parent);
    const [ours = null, theirs = null, shared = null] = await Promise.all(
      [commit.parent, tip, base].map(async (one) =>
        fileIn(await readSnapshot(client, one, [LEDGER_PATH]), LEDGER_PATH),
      ),
    );
    if (sameEntry(ours, shared) || sameEntry(theirs, shared) || sameEntry(ours, theirs)) return {};
    const pushed = await push(context, commit, [
      { path: LEDGER_PATH, before: ours, after: theirs },
    ]);
    return "moved" in pushed ? pushed : { ...pushed, lifted: { base, head: commit.parent } };
  },
};

/** A ledger that cannot be written is reported on the pull request, and holds up no work. */
function asRefusal(error: unknown): LedgerResult {
  if (isTransient(error) || isRefusal(error)) throw error;
  return { refusal: messageOf(error) };
}

async function readLedger(client: RepoClient, commit: string): Promise<Ledger> {
  const origin = originAt(client, commit);
  const entry = (await origin.list([LEDGER_PATH])).get(LEDGER_PATH);
  if (!entry) return new Ledger();
  const bytes = entry.mode.startsWith("100") ? await origin.read(entry.sha) : undefined;
  if (!bytes || !isUtf8(bytes)) throw new Error("It is not a plain file of UTF-8 text.");
  return new Ledger(bytes.toString());
}

export async function push(
  context: Context,
  { ref, parent, message }: LedgerCommit,
  files: readonly ChangedFile[],
): Promise<LedgerResult> {
  const { client } = context;
  const treeOf = async (commit: string): Promise<string> =>
    (await readSnapshot(client, commit, [])).tree;
  const baseTree = await treeOf(parent);
  const head = await createCommit(client, { message, parents: [parent], baseTree, files });
  if (await move(context, { ref, from: parent, to: head })) return { head };
  // An earlier attempt's commit must not pass for somebody's push, which would void the verdict.
  const found = await readRef(client, ref);
  const isOurs =
    found &&
    (await parentOf(client, found)) === parent &&
    (await treeOf(found)) === (await treeOf(head));
  return isOurs ? { head: found } : { moved: true };
}
