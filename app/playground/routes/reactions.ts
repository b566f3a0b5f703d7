import * as z from "zod";
import type { Hub } from "../hub.ts";
import { nodeId, userJson, type Json } from "../json/basics.ts";
import { REACTIONS } from "../json/issues.ts";
import type { Account, Comment } from "../model.ts";
import type { Call, Route } from "./api.ts";
import { commentOf } from "./issues.ts";
import { reviewCommentOf } from "./reviews.ts";

export function reactionRoutes(on: Route): void {
  on("GET /issues/comments/:id/reactions", "issues:read", (call) =>
    listed(call, commentOf(call).comment),
  );
  on("GET /pulls/comments/:id/reactions", "pull_requests:read", (call) =>
    listed(call, reviewCommentOf(call).comment),
  );
  on("POST /issues/comments/:id/reactions", "issues:write", (call) =>
    react(call, commentOf(call).comment),
  );
  on("POST /pulls/comments/:id/reactions", "pull_requests:write", (call) =>
    react(call, reviewCommentOf(call).comment),
  );
}

async function react(call: Call, comment: Comment): Promise<Response> {
  const { hub, by, http } = call;
  const { content } = await call.body(z.object({ content: z.enum(REACTIONS) }));
  const key = `${by.login} ${content}`;
  const earlier = comment.reactionIds.get(key);
  const id = earlier ?? hub.nextId();
  comment.reactionIds.set(key, id);
  if (!earlier) comment.reactions.push(content);
  return http.json(reactionJson(hub, id, by, content), earlier ? 200 : 201);
}

function listed(call: Call, { reactionIds }: Comment): Json[] {
  return call.page([...reactionIds]).map(([key, id]) => {
    const [login = "", content = ""] = key.split(" ");
    return reactionJson(call.hub, id, call.hub.account(login), content);
  });
}

function reactionJson(hub: Hub, id: number, by: Account, content: string): Json {
  return {
    id,
    node_id: nodeId("RE", id),
    user: userJson(hub, by),
    content,
    created_at: hub.startedAt,
  };
}
