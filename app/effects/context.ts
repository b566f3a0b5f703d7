import type { SpecFinding } from "../../contracts/spec/finding.ts";
import type { TestOrder } from "../../contracts/spec/skeletons/order.ts";
import type { Spec } from "../../contracts/spec/spec.ts";
import type { EffectInput, EffectResult, EffectType } from "../flow/effect.ts";
import type { Plan } from "../flow/plan.ts";
import type { GitHub, RepoClient } from "../github/client.ts";
import type { Once } from "../github/markers.ts";
import type { Written } from "../solver/skeletons.ts";
import { Inbox } from "../store/inbox.ts";
import type { Db } from "../store/schema.ts";

/** The Action that this App's workflows use: a published one, or the build that it ships. */
export type ShippedAction = { uses: string } | { files: () => Promise<Record<string, Buffer>> };

/** What every effect can reach. */
export interface Services {
  db: Db;
  github: GitHub;
  /** A second App, which may approve the first one's pull requests. */
  reviewer?: GitHub;
  action: ShippedAction;
  /** Resolves once the `repos` table shows GitHub as it was at some time after this call. */
  syncRepos: () => Promise<void>;
  /** For facts that one record leaves for others. */
  inbox: Pick<Inbox, "store" | "lull">;
  /** Rejects when the App stops. An effect that this cuts short is repeated at the next start. */
  solve: (spec: Spec) => Promise<SpecFinding[]>;
  /** Rejects as `solve` does. */
  writeSkeletons: (order: TestOrder, seconds: number) => Promise<Written>;
}

export interface Context extends Services {
  planKey: string;
  /** As it stood when this attempt began. */
  plan: Plan;
  /** The plan's name for the repository. The client has its name now. */
  slug: string;
  client: RepoClient;
  once: Once;
}

export type Handler<Type extends EffectType> = (
  context: Context,
  input: EffectInput<Type>,
) => Promise<EffectResult<Type>>;
export type Handlers<Types extends EffectType = EffectType> = { [Type in Types]: Handler<Type> };
