import type { Hub } from "../hub.ts";
import { installationJson, nodeId, userJson, type Json } from "../json/basics.ts";
import type { Account, GitHubApp, Installation, Repo } from "../model.ts";

export function installationOn(hub: Hub, app: GitHubApp, owner: Account): Installation | undefined {
  const latest = hub.installations.findLast((one) => one.app === app && one.owner === owner);
  if (latest) return latest.state === "deleted" ? undefined : latest;
  return app.everywhere ? record(hub, app, owner) : undefined;
}

export function installationsOf(hub: Hub, app: GitHubApp): Installation[] {
  const owners = [...[...hub.repos.values()].filter(({ parent }) => !parent), ...hub.installations];
  return [...new Set(owners.map(({ owner }) => owner))].flatMap(
    (owner) => installationOn(hub, app, owner) ?? [],
  );
}

export function installationFor(hub: Hub, app: GitHubApp, repo: Repo): Installation | undefined {
  const installation = repo.parent ? undefined : installationOn(hub, app, repo.owner);
  return installation && covers(installation, repo) ? installation : undefined;
}

export function covers({ owner, selected }: Installation, repo: Repo): boolean {
  return repo.owner === owner && (selected?.has(repo) ?? true);
}

export function reposOf(hub: Hub, installation: Installation): Repo[] {
  return [...hub.repos.values()].filter((repo) => covers(installation, repo));
}

/** On the `selected` repositories or on all, in place of any installation that the owner has. */
export function install(hub: Hub, app: GitHubApp, owner: string, selected?: Repo[]): Installation {
  const account = hub.account(owner, "Organization");
  for (const earlier of hub.installations)
    if (earlier.app === app && earlier.owner === account && earlier.state !== "deleted")
      uninstall(hub, earlier);
  const installation = record(hub, app, account, selected && new Set(selected));
  tell(hub, installation, "installation", {
    action: "created",
    repositories: reposOf(hub, installation).map(briefJson),
  });
  return installation;
}

export function uninstall(hub: Hub, installation: Installation): void {
  installation.state = "deleted";
  tell(hub, installation, "installation", { action: "deleted" });
}

export function suspend(hub: Hub, installation: Installation): void {
  installation.state = "suspended";
  tell(hub, installation, "installation", { action: "suspend" });
}

export function unsuspend(hub: Hub, installation: Installation): void {
  installation.state = "active";
  tell(hub, installation, "installation", { action: "unsuspend" });
}

export function addRepos(hub: Hub, installation: Installation, ...repos: Repo[]): void {
  for (const repo of repos) installation.selected?.add(repo);
  tellOfSelection(hub, installation, "added", repos);
}

/** An installation on all repositories becomes one on the rest of them. */
export function removeRepos(hub: Hub, installation: Installation, ...repos: Repo[]): void {
  installation.selected = new Set(reposOf(hub, installation).filter((one) => !repos.includes(one)));
  tellOfSelection(hub, installation, "removed", repos);
}

export function tellOfSelection(
  hub: Hub,
  installation: Installation,
  action: "added" | "removed",
  repos: Repo[],
): void {
  tell(hub, installation, "installation_repositories", {
    action,
    repository_selection: installation.selected ? "selected" : "all",
    repositories_added: [],
    repositories_removed: [],
    [`repositories_${action}`]: repos.map(briefJson),
    requester: null,
  });
}

/** Every App gets these events, whatever it subscribes to. */
function tell(hub: Hub, installation: Installation, name: string, fields: Json): void {
  hub.notify(installation, name, {
    ...fields,
    installation: installationJson(hub, installation),
    sender: userJson(hub, installation.owner),
  });
}

function record(hub: Hub, app: GitHubApp, owner: Account, selected?: Set<Repo>): Installation {
  const id = hub.installations.some((one) => one.app === app) ? hub.nextId() : app.installationId;
  const installation: Installation = { id, app, owner, selected, state: "active" };
  hub.installations.push(installation);
  return installation;
}

function briefJson({ id, name, slug, private: hidden }: Repo): Json {
  return { id, node_id: nodeId("R", id), name, full_name: slug, private: hidden };
}
