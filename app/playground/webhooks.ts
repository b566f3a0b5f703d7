import { createHmac, randomUUID } from "node:crypto";
import type { Hub, HubEvent } from "./hub.ts";
import { nodeId, repoJson, userJson, type Json } from "./json/basics.ts";
import type { Installation } from "./model.ts";
import { installationFor } from "./world/installations.ts";

const DELIVERIES_KEPT = 100;

export interface Delivery {
  id: string;
  name: string;
  payload: Json;
  /** Resolves with the receiver's status, or 0 if it could not be reached. May be called again. */
  send(): Promise<number>;
}

export function payloadOf(hub: Hub, { repo, sender, payload }: HubEvent): Json {
  return { ...payload, repository: repoJson(hub, repo), sender: userJson(hub, sender) };
}

/** Sends each App the events that it subscribes to: signed, at once, and never a second time. */
export class Webhooks {
  /** Replace this to lose, repeat or delay deliveries. */
  carry: (delivery: Delivery) => unknown = (delivery) => delivery.send();
  #inFlight = 0;
  #attempts = 0;

  constructor(hub: Hub) {
    hub.notify = (installation, name, payload) => {
      if (installation.app.webhook) this.carry(this.#delivery(installation, name, payload));
    };
    hub.listen((event) => {
      for (const app of hub.apps) {
        if (!app.webhook || !app.events.includes(event.name) || (event.to ?? app) !== app) continue;
        const installation = installationFor(hub, app, event.repo);
        if (installation?.state === "active")
          hub.notify(installation, event.name, payloadOf(hub, event));
      }
    });
  }

  get busy(): boolean {
    return this.#inFlight > 0;
  }

  #delivery({ app, id: installationId }: Installation, name: string, fields: Json): Delivery {
    const id = randomUUID();
    const payload = {
      installation: { id: installationId, node_id: nodeId("IN", installationId) },
      ...fields,
    };
    const body = JSON.stringify(payload);
    const send = async (): Promise<number> => {
      const { url = "", secret = "" } = app.webhook ?? {};
      const headers = {
        "content-type": "application/json",
        "x-github-event": name,
        "x-github-delivery": id,
        "x-hub-signature-256": `sha256=${createHmac("sha256", secret).update(body).digest("hex")}`,
      };
      const attempt = {
        id: (this.#attempts += 1),
        guid: id,
        event: name,
        at: Date.now(),
        status: 0,
      };
      this.#inFlight += 1;
      try {
        const response = await fetch(url, { method: "POST", headers, body });
        await response.arrayBuffer();
        return (attempt.status = response.status);
      } catch {
        return 0;
      } finally {
        app.deliveries = [attempt, ...(app.deliveries ?? [])].slice(0, DELIVERIES_KEPT);
        this.#inFlight -= 1;
      }
    };
    return { id, name, payload, send };
  }
}
