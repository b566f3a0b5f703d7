import { PlainOctokit } from "../github/client.ts";

/**
 * Probot builds a client for each webhook, which takes longer than storing it. Our handlers never
 * call GitHub through that client, so they all get the same one, with no credentials.
 */
export const LeanOctokit = PlainOctokit.plugin((octokit) => {
  const { auth } = octokit;
  let spare: unknown;
  octokit.auth = (...args: unknown[]) =>
    (args[0] as { type?: string } | undefined)?.type === "event-octokit"
      ? Promise.resolve((spare ??= new PlainOctokit()))
      : auth(...args);
});
