import type { Db } from "./schema.ts";

/** Asks some replica to look at a plan's facts, or at an effect. The tables say what is to do. */
export interface Call {
  task: "decide" | "perform";
  key: string;
}

/** How the replicas on one database keep out of each other's way. Locks die with their holder. */
export interface Peers {
  /** Does `work` unless somebody is at it under this name. Returns whether it did. */
  alone(name: string, work: () => Promise<void>): Promise<boolean>;
  /** Waits for other transactions that took this name, and keeps it until `tx` ends. */
  takeTurn(tx: Db, name: string): Promise<void>;
  /** Throws if this replica's locks may have passed to another. */
  requireLocks(): void;
  /** Absent where there can be no other replica. */
  queue?: {
    send(call: Call, at: number): Promise<void>;
    listen(answer: (call: Call) => void): Promise<void>;
  };
}

/** For a database that only this process uses, and whose transactions run one at a time. */
export function noPeers(): Peers {
  const held = new Set<string>();
  return {
    async alone(name, work) {
      if (held.has(name)) return false;
      held.add(name);
      try {
        await work();
        return true;
      } finally {
        held.delete(name);
      }
    },
    takeTurn: () => Promise.resolve(),
    requireLocks() {},
  };
}
