import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { getRequestListener } from "@hono/node-server";
import { Hono } from "hono";
import * as z from "zod";
import { Hub } from "./hub.ts";
import { Refusal } from "./refusal.ts";
import { actionRoutes } from "./routes/actions.ts";
import { byName, repoRoutes } from "./routes/api.ts";
import { appRoutes } from "./routes/apps.ts";
import { checkRoutes } from "./routes/checks.ts";
import { gitDataRoutes } from "./routes/git-data.ts";
import { gitTransportRoutes } from "./routes/git-transport.ts";
import { graphqlRoutes } from "./routes/graphql.ts";
import { issueRoutes } from "./routes/issues.ts";
import { mergeRoutes } from "./routes/merges.ts";
import { pullRoutes } from "./routes/pulls.ts";
import { reactionRoutes } from "./routes/reactions.ts";
import { registrationRoutes } from "./routes/registration.ts";
import { repositoryRoutes } from "./routes/repos.ts";
import { reviewCommentRoutes, reviewRoutes } from "./routes/reviews.ts";
import { ruleRoutes } from "./routes/rules.ts";
import { signInRoutes } from "./routes/sign-in.ts";
import { storageRoutes } from "./routes/storage.ts";
import { variableRoutes } from "./routes/variables.ts";
import type { Machine } from "./runner/job.ts";
import { Runner } from "./runner/runner.ts";
import { Webhooks } from "./webhooks.ts";
import { runMergeQueues } from "./world/merge-queue.ts";

/** Stands between clients and the playground, to watch requests or to make them fail. */
export type Interceptor = (request: Request, forward: () => Promise<Response>) => Promise<Response>;

export interface Playground {
  hub: Hub;
  webhooks: Webhooks;
  runner: Runner;
  /** Later ones stand nearer the client. */
  intercept(interceptor: Interceptor): void;
  stop(): Promise<void>;
}

/** A GitHub and an Actions runner on loopback, keeping their files in `folder`. */
export async function startPlayground(folder: string, machine: Machine): Promise<Playground> {
  const hub = new Hub(folder);
  const webhooks = new Webhooks(hub);
  const runner = new Runner(hub, machine);
  runMergeQueues(hub);
  const api = routes(hub, runner);

  let answer = async (request: Request): Promise<Response> => api.fetch(request);
  const listener = getRequestListener((request) => answer(byName(hub, request)), {
    overrideGlobalObjects: false,
  });
  const server = createServer(
    { keepAliveTimeout: 60_000 },
    (request, response) => void listener(request, response),
  );
  await once(server.listen(0, "127.0.0.1"), "listening");
  hub.url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;

  return {
    hub,
    webhooks,
    runner,
    intercept(interceptor) {
      const inner = answer;
      answer = (request) => interceptor(request, () => inner(request));
    },
    async stop() {
      await runner.stop();
      await hub.idle();
      server.close().closeAllConnections();
    },
  };
}

export function routes(hub: Hub, runner: Runner): Hono {
  const server = new Hono();
  const on = repoRoutes(server, hub);
  appRoutes(server, hub);
  registrationRoutes(server, hub);
  signInRoutes(server, hub);
  graphqlRoutes(server, hub);
  actionRoutes(on, runner, storageRoutes(server, hub, runner));
  for (const declare of [
    checkRoutes,
    repositoryRoutes,
    gitDataRoutes,
    issueRoutes,
    pullRoutes,
    reviewRoutes,
    reviewCommentRoutes,
    reactionRoutes,
    variableRoutes,
    mergeRoutes,
    ruleRoutes,
  ])
    declare(on);
  gitTransportRoutes(server, hub);

  server.notFound((http) =>
    http.json({ message: "Not Found. The playground has no such route." }, 404),
  );
  server.onError((error, http) => {
    const documentation_url = "https://docs.github.com/rest";
    if (error instanceof Refusal)
      return http.json({ message: error.message, documentation_url }, error.status);
    if (error instanceof SyntaxError)
      return http.json({ message: "Problems parsing JSON", documentation_url }, 400);
    if (error instanceof z.ZodError)
      return http.json(
        { message: `Invalid request.\n\n${z.prettifyError(error)}`, documentation_url },
        422,
      );
    return http.json({ message: error.stack }, 500);
  });
  return server;
}
