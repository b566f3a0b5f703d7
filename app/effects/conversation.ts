import { STEERING_FILE, steeringRef } from "../../contracts/steering.ts";
import type { Discussion } from "../flow/conversation/discussion.ts";
import { createCommit, newFiles } from "../github/commits.ts";
import { react, readDiscussion, replyInThread, setThreadResolved } from "../github/discussion.ts";
import { readPullSource } from "../github/pull-source.ts";
import { readRef } from "../github/refs.ts";
import { move, removeRef } from "./branches.ts";
import type { Context, Handlers } from "./context.ts";

export async function ourLogins({ client, reviewer }: Context): Promise<string[]> {
  return [client.login, ...(reviewer ? [await reviewer.login()] : [])];
}

export async function discussionOn(context: Context, number: number): Promise<Discussion> {
  return readDiscussion(context.client, number, await ourLogins(context));
}

export const conversationHandlers: Handlers<
  "read-discussion" | "answer-thread" | "react" | "steer" | "end-steering" | "read-source"
> = {
  "read-discussion": (context, { number }) => discussionOn(context, number),
  "read-source": ({ client }, { number }) => readPullSource(client, number),
  react: ({ client }, comment) => react(client, comment),

  async "answer-thread"({ client, once }, { number, id, rootId, body, resolved }) {
    if (body) await replyInThread(client, number, rootId, body, once);
    if (resolved !== undefined) await setThreadResolved(client, id, resolved);
    return { id, resolved };
  },

  async steer(context, { job, feedback }) {
    const { client } = context;
    const ref = steeringRef(job);
    const files = newFiles({ [STEERING_FILE]: Buffer.from(JSON.stringify(feedback)) });
    const [from, to] = await Promise.all([
      readRef(client, ref),
      createCommit(client, { message: `Steer job ${job}`, parents: [], files }),
    ]);
    await move(context, { ref, from, to });
  },

  "end-steering": (context, { job }) => removeRef(context, steeringRef(job)),
};
