import type { Event, StewardshipRole } from "../../../contracts/stewardship.ts";
import { clip, oneLine } from "../../../contracts/text.ts";
import { roleName } from "../acts.ts";
import type { Entry } from "./entry.ts";

/** One action of a stewardship role. All of it is plain text. */
export interface Deed extends Pick<Entry, "at" | "runUrl"> {
  role: StewardshipRole;
  /** The action, such as "retry #12". */
  text: string;
  rationale: string;
  evidence: readonly Event[];
  /** Why nothing came of it. */
  dropped?: string;
}

/** Each part is cut by itself, so that a long one cannot crowd the others out of the entry. */
export function entryFor({ role, text, rationale, evidence, dropped, ...where }: Deed): Entry {
  const action = clip(oneLine(text), 250);
  const room = Math.max(20, Math.floor(1300 / evidence.length) - 45);
  return {
    ...where,
    kind: dropped ? "dropped" : "agent",
    by: roleName(role),
    text: dropped ? `— ${action}. Dropped: ${dropped}` : `— ${action}`,
    evidence: [
      `Why: ${clip(rationale, 600)}`,
      ...evidence.map(
        ({ id, time, text: what }) => `${id} (${time}): ${clip(oneLine(what), room)}`,
      ),
    ].join("\n"),
  };
}
