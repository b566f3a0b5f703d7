import type { ProbotOctokit } from "probot";
import * as z from "zod";
import { PlainOctokit } from "./client.ts";
import { hasStatus, isTransient } from "./errors.ts";

const TIMEOUT_MS = 20_000;

/** The App's OAuth client, and the addresses of its GitHub. */
export interface OAuthClient {
  clientId: string;
  clientSecret: string;
  apiUrl: string;
  webUrl: string;
}

export interface Viewer {
  login: string;
  /** By id, the present names of the App's repositories that they can read. */
  repos: Map<number, string>;
}

const grant = z.object({ access_token: z.string(), expires_in: z.number().optional() });

/** GitHub answers a bad code with status 200, and no token. */
export async function exchangeCode(
  { clientId, clientSecret, webUrl }: OAuthClient,
  proof: { code: string; code_verifier: string; redirect_uri: string },
): Promise<z.infer<typeof grant> | undefined> {
  const response = await fetch(`${webUrl}/login/oauth/access_token`, {
    method: "POST",
    headers: { accept: "application/json", "content-type": "application/json" },
    body: JSON.stringify({ client_id: clientId, client_secret: clientSecret, ...proof }),
    signal: AbortSignal.timeout(TIMEOUT_MS),
  });
  return grant.safeParse(await response.json()).data;
}

export async function revokeToken(client: OAuthClient, token: string): Promise<void> {
  const response = await fetch(`${client.apiUrl}/applications/${client.clientId}/token`, {
    method: "DELETE",
    headers: {
      authorization: `Basic ${btoa(`${client.clientId}:${client.clientSecret}`)}`,
      "content-type": "application/json",
    },
    body: JSON.stringify({ access_token: token }),
    signal: AbortSignal.timeout(TIMEOUT_MS),
  });
  if (!response.ok) throw new Error(`GitHub answered with status ${response.status}.`);
}

/** Asked with the person's own token, so GitHub decides what they may see. */
export async function readViewer({ apiUrl }: OAuthClient, token: string): Promise<Viewer> {
  const octokit = new PlainOctokit({ baseUrl: apiUrl, auth: { token } });
  octokit.hook.before("request", (options) => {
    options.request = { ...options.request, signal: AbortSignal.timeout(TIMEOUT_MS) };
  });
  const [{ data: user }, installations] = await Promise.all([
    octokit.request("GET /user"),
    octokit.paginate("GET /user/installations", { per_page: 100 }),
  ]);
  const repos = await Promise.all(installations.map(({ id }) => reposIn(octokit, id)));
  return { login: user.login, repos: new Map(repos.flat()) };
}

async function reposIn(octokit: ProbotOctokit, id: number): Promise<[number, string][]> {
  try {
    const repos = await octokit.paginate("GET /user/installations/{installation_id}/repositories", {
      installation_id: id,
      per_page: 100,
    });
    return repos.map((repo) => [Number(repo.id), repo.full_name]);
  } catch (error) {
    // One installation that is suspended, or behind single sign-on, must not hide the others.
    if (hasStatus(error, 403, 404) && !isTransient(error)) return [];
    throw error;
  }
}

/** The API is at `api.` before the site's name, or on GitHub Enterprise Server below `/api/v3`. */
export function webUrlOf(apiUrl: string): string {
  const { origin, pathname } = new URL(apiUrl);
  return pathname === "/" ? origin.replace("//api.", "//") : origin;
}
