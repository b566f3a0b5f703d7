import type { Context, Probot } from "probot";
import type { Fact, Place } from "../flow/fact.ts";
import { route } from "../flow/routes.ts";
import type { Arrival } from "../store/inbox.ts";
type EventName = Extract<Parameters<Probot["on"]>[0], string>;
/** It has a `delivery` of its own if both a webhook and the sweep can name what it tells of. */
export type Routed = Omit<Arrival, "delivery"> & { delivery?: string };

/** Registers a translation from a webhook's payload to a fact, or to `false` if it does not matter. */
export type On = <Name extends EventName>(
  names: Name[],
  translate: (payload: Context<Name>["payload"]) => Promise<Routed | false> | Routed | false,
) => void;

export interface Repository {
  id: number | bigint;
  full_name: string;
}

export interface Labelled {
  labels?: ({ name: string } | null)[];
}

export function labelsOf({ labels = [] }: Labelled): string[] {
  return labels.flatMap((label) => label?.name ?? []);
}

export function isPerson(sender: { type?: string } | undefined): boolean {
  return sender?.type === "User";
}

export function about(repository: Repository, number: number, factAt: (at: Place) => Fact): Routed {
  return {
    route: route.issue(Number(repository.id), number),
    fact: factAt({ repo: repository.full_name, number }),
  };
}
