import type { Probot } from "probot";
import type { KnownRepo } from "../store/repos.ts";
import type { Repository } from "./routing.ts";

interface Watch {
  syncSoon(): void;
  mention(repo: Omit<KnownRepo, "state">): Promise<void>;
  deleted(id: number): Promise<void>;
}

type Mention = { repository?: Repository; installation?: { id: number } } & Partial<
  Record<"issue" | "pull_request" | "comment", { updated_at?: string }>
>;

/** Keeps the App's list of repositories current. */
export function listenToRepositories(
  probot: Probot,
  watch: Watch,
  onHeard: (repo: number) => void,
): void {
  probot.on(["installation", "installation_repositories"], () => watch.syncSoon());
  probot.on("repository", async ({ payload: { action, repository } }) => {
    if (action === "deleted") await watch.deleted(Number(repository.id));
    watch.syncSoon();
  });
  probot.onAny(async ({ name, payload }) => {
    const { repository, installation, issue, pull_request, comment } = payload as Mention;
    if (!repository || !installation || name === "repository") return;
    onHeard(Number(repository.id));
    const times = [issue, pull_request, comment].flatMap((one) => one?.updated_at ?? []);
    const happened = times.length > 0 ? Math.max(...times.map(Date.parse)) : Infinity;
    await watch.mention({
      id: Number(repository.id),
      installation: installation.id,
      slug: repository.full_name,
      // GitHub tells the time in whole seconds.
      since: Math.min(happened, Math.floor(Date.now() / 1000) * 1000),
    });
  });
}
