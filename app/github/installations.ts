import type { GitHub } from "./client.ts";

export interface ListedRepo {
  id: number;
  slug: string;
  archived: boolean;
}

export async function listRepos(github: GitHub, installation: number): Promise<ListedRepo[]> {
  const { octokit } = await github.repo(installation, "");
  const all = await octokit.paginate("GET /installation/repositories", { per_page: 100 });
  return all.map(({ id, full_name: slug, archived }) => ({ id: Number(id), slug, archived }));
}
