import type { RepoClient } from "./client.ts";

/** Identifies one write, so that a repeat of it can find the first. */
export interface Once {
  key: string;
  /** An earlier attempt may have taken effect. */
  again: boolean;
}

interface Authored {
  body?: string | null;
  user: { login: string } | null;
}

export function marked(body: string, key: string): string {
  return `${body}\n\n${marker(key)}`;
}

export async function findEarlier<Found extends Authored>(
  { login }: RepoClient,
  { key, again }: Once,
  list: () => Promise<Found[]>,
): Promise<Found | undefined> {
  if (!again) return undefined;
  return (await list()).find(
    ({ body, user }) => user?.login === login && body?.endsWith(marker(key)),
  );
}

/** The key of the write that made or last changed a text of ours. */
export function keyIn({ login }: RepoClient, { body, user }: Authored): string | undefined {
  return user?.login === login ? /<!-- planloom:(\S+) -->$/.exec(body ?? "")?.[1] : undefined;
}

export function marker(key: string): string {
  return `<!-- planloom:${key} -->`;
}
