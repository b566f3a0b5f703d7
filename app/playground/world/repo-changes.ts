import type { Hub } from "../hub.ts";
import { userJson, type Json } from "../json/basics.ts";
import type { Account, Repo } from "../model.ts";
import { installationFor, tellOfSelection } from "./installations.ts";

export function renameRepo(hub: Hub, repo: Repo, name: string): Promise<void> {
  const changes = { repository: { name: { from: repo.name } } };
  relocate(hub, repo, repo.owner, name);
  return tell(hub, repo, { action: "renamed", changes });
}

export function transferRepo(hub: Hub, repo: Repo, owner: string): Promise<void> {
  const changes = { owner: { from: { user: userJson(hub, repo.owner) } } };
  const left = hub.apps.flatMap((app) => installationFor(hub, app, repo) ?? []);
  relocate(hub, repo, hub.account(owner, "Organization"), repo.name);
  for (const installation of left) {
    installation.selected?.delete(repo);
    tellOfSelection(hub, installation, "removed", [repo]);
  }
  return tell(hub, repo, { action: "transferred", changes });
}

/** Tells nobody: only Apps that subscribe to events about their owners would hear of it. */
export function renameOwner(hub: Hub, owner: Account, login: string): void {
  hub.renameAccount(owner, login);
  for (const repo of [...hub.repos.values()].filter((one) => one.owner === owner))
    relocate(hub, repo, owner, repo.name);
}

export function archiveRepo(hub: Hub, repo: Repo): Promise<void> {
  repo.archived = true;
  return tell(hub, repo, { action: "archived" });
}

export function unarchiveRepo(hub: Hub, repo: Repo): Promise<void> {
  repo.archived = false;
  return tell(hub, repo, { action: "unarchived" });
}

export function deleteRepo(hub: Hub, repo: Repo): Promise<void> {
  for (const names of [hub.repos, hub.redirects])
    for (const [name, named] of names) if (named === repo) names.delete(name);
  return tell(hub, repo, { action: "deleted" });
}

function relocate(hub: Hub, repo: Repo, owner: Account, name: string): void {
  hub.repos.delete(repo.slug.toLowerCase());
  hub.redirects.set(repo.slug.toLowerCase(), repo);
  Object.assign(repo, { owner, name, slug: `${owner.login}/${name}` });
  hub.repos.set(repo.slug.toLowerCase(), repo);
}

function tell(hub: Hub, repo: Repo, payload: Json): Promise<void> {
  return hub.emit("repository", repo, repo.owner, payload);
}
