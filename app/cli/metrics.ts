import type { ServerResponse } from "node:http";
import type { Hono } from "hono";
import { bearerAuth } from "hono/bearer-auth";
import { collectDefaultMetrics, Counter, Gauge, Histogram, Registry } from "prom-client";
import { effectBacklog, factBacklog, planCounts } from "../store/backlog.ts";
import type { Db } from "../store/schema.ts";

export interface Metrics {
  /** Sends a request to GitHub, and counts it. */
  fetch: typeof fetch;
  timeWebhook(response: ServerResponse): void;
  serveOn(pages: Hono): void;
}

/** No label may name a repository or a person. */
export function startMetrics(db: Db, token: string, send = fetch): Metrics {
  const registry = new Registry();
  collectDefaultMetrics({ register: registry });
  const series = (
    name: string,
    label: string,
    help: string,
  ): { name: string; help: string; labelNames: string[]; registers: Registry[] } => ({
    name: `planloom_${name}`,
    help,
    labelNames: [label],
    registers: [registry],
  });
  const webhooks = new Histogram({
    ...series("webhook_seconds", "status", "Time to answer a webhook"),
    buckets: [0.01, 0.05, 0.25, 1, 5],
  });
  const requests = new Counter(series("github_requests_total", "status", "Requests to GitHub"));
  const plans = new Gauge(series("plans", "state", "Plans in the database"));
  const waiting = new Gauge(series("backlog", "kind", "Facts to decide, and effects that are due"));
  const waited = new Gauge(series("backlog_seconds", "kind", "How long the oldest has waited"));

  async function readStore(): Promise<void> {
    const [counts, facts, effects] = await Promise.all([
      planCounts(db),
      factBacklog(db),
      effectBacklog(db),
    ]);
    plans.reset();
    for (const { state, count } of counts) plans.set({ state }, count);
    for (const [kind, { count, since }] of Object.entries({ facts, effects })) {
      waiting.set({ kind }, count);
      waited.set({ kind }, since ? (Date.now() - since) / 1000 : 0);
    }
  }

  return {
    async fetch(url, init) {
      let status = 0;
      try {
        const response = await send(url, init);
        status = response.status;
        return response;
      } finally {
        requests.inc({ status });
      }
    },
    timeWebhook(response) {
      const end = webhooks.startTimer();
      response.once("finish", () => end({ status: response.statusCode }));
    },
    serveOn(pages) {
      pages.get("/metrics", bearerAuth({ token }), async (http) => {
        await readStore();
        return http.body(await registry.metrics(), 200, { "content-type": registry.contentType });
      });
    },
  };
}
