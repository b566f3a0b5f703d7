import { Kind, parse, visit } from "graphql";
import * as z from "zod";
import type { Hub } from "./hub.ts";
import type { Interceptor } from "./playground.ts";

const MINUTE_MS = 60_000;
const HOUR_MS = 60 * MINUTE_MS;

const MAX_CONCURRENT = 100;
const SECONDARY = {
  "REST points a minute": { limit: 900, spanMs: MINUTE_MS },
  "GraphQL points a minute": { limit: 2000, spanMs: MINUTE_MS },
  "Content a minute": { limit: 80, spanMs: MINUTE_MS },
  "Content an hour": { limit: 500, spanMs: HOUR_MS },
};

/** The mutations that leave no trace on an issue or a pull request. */
const GIT_MUTATIONS = ["updateRefs"];

export interface LimitReport {
  /** The limit behind each refusal. */
  refusals: string[];
  /** The most that any installation has used of each limit. */
  peaks: Record<string, { used: number; limit: number }>;
}

interface Tab {
  open: number;
  budgets: Record<string, { used: number; resetAt: number }>;
  /** By limit and, for REST's points, by endpoint. */
  recent: Map<string, { at: number; amount: number }[]>;
}

interface Bill {
  resource: "core" | "graphql";
  primary: number;
  secondary: { name: keyof typeof SECONDARY; amount: number; endpoint?: string }[];
}

const graphqlBody = z.object({ query: z.string() });

/** GitHub's limits on each installation of an App. Its limit on processor time is left out. */
export function limitRates(hub: Hub): { enforce: Interceptor; report: LimitReport } {
  const report: LimitReport = { refusals: [], peaks: {} };
  const tabs = new Map<number, Tab>();
  const note = (name: string, used: number, limit: number): void => {
    if (used > (report.peaks[name]?.used ?? 0)) report.peaks[name] = { used, limit };
  };

  const enforce: Interceptor = async (request, forward) => {
    const app = hub.actorFor(request.headers.get("authorization")?.split(" ")[1] ?? "")?.app;
    const bill = app && app !== hub.actionsApp && (await billFor(request));
    if (!bill) return forward();
    const now = Date.now();
    const installation = app.installationId;
    const tab: Tab = tabs.get(installation) ?? { open: 0, budgets: {}, recent: new Map() };
    tabs.set(installation, tab);

    const { resource } = bill;
    const primary = resource === "core" ? "REST requests an hour" : "GraphQL points an hour";
    const limit = primaryLimit(hub.repos.size);
    const kept = tab.budgets[resource];
    const resetAt = Math.ceil((now + HOUR_MS) / 1000) * 1000;
    const budget = (tab.budgets[resource] =
      kept && kept.resetAt > now ? kept : { used: 0, resetAt });
    const stamped = (response: Response): Response => {
      const { used } = budget;
      const fields = {
        limit,
        used,
        remaining: limit - used,
        reset: budget.resetAt / 1000,
        resource,
      };
      const answer = new Response(response.body, response);
      for (const [name, value] of Object.entries(fields))
        answer.headers.set(`x-ratelimit-${name}`, String(value));
      return answer;
    };
    const refuse = (name: string, response: Response): Response => {
      report.refusals.push(name);
      return stamped(response);
    };

    if (budget.used + bill.primary > limit) {
      budget.used = limit;
      return refuse(primary, primaryRefusal(resource, installation));
    }
    if (tab.open >= MAX_CONCURRENT) return refuse("Requests at once", secondaryRefusal(MINUTE_MS));
    const windows = bill.secondary.map(({ name, amount, endpoint = "" }) => {
      const { limit: most, spanMs } = SECONDARY[name];
      const recent = (tab.recent.get(name + endpoint) ?? []).filter(({ at }) => at > now - spanMs);
      tab.recent.set(name + endpoint, recent);
      const used = recent.reduce((sum, one) => sum + one.amount, amount);
      return { name, amount, recent, used, most, waitMs: (recent[0]?.at ?? now) + spanMs - now };
    });
    const full = windows.find(({ used, most }) => used > most);
    if (full) return refuse(full.name, secondaryRefusal(full.waitMs));

    for (const { name, amount, recent, used, most } of windows) {
      recent.push({ at: now, amount });
      note(name, used, most);
    }
    note("Requests at once", (tab.open += 1), MAX_CONCURRENT);
    budget.used += bill.primary;
    const response = await forward().finally(() => (tab.open -= 1));
    if (response.status === 304) budget.used -= bill.primary;
    note(primary, budget.used, limit);
    return stamped(response);
  };
  return { enforce, report };
}

function primaryLimit(repos: number): number {
  return repos > 20 ? Math.min(5000 + 50 * repos, 12_500) : 5000;
}

/** Nothing is billed for what is no part of the API: git itself, and downloads from storage. */
async function billFor(request: Request): Promise<Bill | undefined> {
  const [root, , , ...below] = new URL(request.url).pathname.split("/").slice(1);
  if (root === "graphql") return graphqlBill(graphqlBody.parse(await request.clone().json()).query);
  if (root !== "repos" && root !== "installation") return undefined;
  const reads = ["GET", "HEAD"].includes(request.method);
  // Coarser than GitHub's own endpoints, which makes it stricter.
  const endpoint = `${request.method} ${root} ${below[0]}`;
  return {
    resource: "core",
    primary: 1,
    secondary: [
      { name: "REST points a minute", amount: reads ? 1 : 5, endpoint },
      ...contentBill(Number(!reads && ["issues", "pulls", "labels"].includes(below[0] ?? ""))),
    ],
  };
}

function graphqlBill(query: string): Bill {
  const document = parse(query);
  const mutations = document.definitions.flatMap((definition) =>
    definition.kind === Kind.OPERATION_DEFINITION && definition.operation === "mutation"
      ? definition.selectionSet.selections
      : [],
  );
  const content = mutations.filter(
    (field) => field.kind !== Kind.FIELD || !GIT_MUTATIONS.includes(field.name.value),
  );
  // A connection is fetched once for each node that the connections around it may hold.
  const nodes = [1];
  let fetches = 0;
  visit(document, {
    Field: {
      enter(field) {
        const around = nodes.at(-1) ?? 1;
        const size = field.arguments?.find(({ name }) => ["first", "last"].includes(name.value));
        if (size) fetches += around;
        const each = size?.value.kind === Kind.INT ? Number(size.value.value) : 100;
        nodes.push(size ? around * each : around);
      },
      leave: () => void nodes.pop(),
    },
  });
  return {
    resource: "graphql",
    primary: Math.max(1, Math.round(fetches / 100)),
    secondary: [
      { name: "GraphQL points a minute", amount: mutations.length > 0 ? 5 : 1 },
      ...contentBill(content.length),
    ],
  };
}

function contentBill(amount: number): Bill["secondary"] {
  const names = ["Content a minute", "Content an hour"] as const;
  return amount > 0 ? names.map((name) => ({ name, amount })) : [];
}

function primaryRefusal(resource: Bill["resource"], installation: number): Response {
  const message = `API rate limit exceeded for installation ID ${installation}.`;
  return resource === "graphql"
    ? Response.json({ errors: [{ type: "RATE_LIMITED", message }] })
    : Response.json({ message }, { status: 403 });
}

function secondaryRefusal(waitMs: number): Response {
  return Response.json(
    { message: "You have exceeded a secondary rate limit." },
    { status: 403, headers: { "retry-after": String(Math.ceil(waitMs / 1000)) } },
  );
}
