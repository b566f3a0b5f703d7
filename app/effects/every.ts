import { beginChore, choreBegan } from "../store/chores.ts";
import type { Peers } from "../store/peers.ts";
import type { Db } from "../store/schema.ts";
import type { Activity } from "./activity.ts";

/** Does `work` when a replica starts and then once in each interval, in one replica at a time. */
export type Every = (name: string, intervalMs: number, work: () => Promise<void>) => void;

export function periodic(db: Db, peers: Peers, activity: Activity): Every {
  return (name, intervalMs, work) => {
    async function round(isFirst: boolean): Promise<void> {
      let began = Date.now();
      try {
        await peers.alone(`chore ${name}`, async () => {
          const last = await choreBegan(db, name);
          if (!isFirst && began < last + intervalMs) {
            began = last;
            return;
          }
          await beginChore(db, name, began);
          await work();
        });
      } finally {
        activity.start(() => round(false), began + intervalMs);
      }
    }
    activity.start(() => round(true));
  };
}
