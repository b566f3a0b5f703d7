import type { Event, StewardshipRole } from "../../../contracts/stewardship.ts";
import { clip, oneLine } from "../../../contracts/text.ts";
import { roleName } from "../acts.ts";
import { blocks, utcMinute } from "../markdown.ts";
import type { Entry } from "./entry.ts";

/** One action of a stewardship role. All of it is plain text. */
export interface Deed extends Pick<Entry, "at" | "runUrl"> {
  role: StewardshipRole;
  /** Completes a sentence that starts with the role, such as "decided to retry #12". */
  text: string;
  rationale?: string;
  /** What it wrote, where that is no reason: a summary, a question or an invalid action. */
  words?: string;
  evidence?: readonly Event[];
  /** Why nothing came of it. */
  dropped?: string;
}

/** Each part is cut by itself, so that a long one cannot crowd the others out of the entry. */
export function entryFor(deed: Deed): Entry {
  const { role, text, rationale, words, evidence = [], dropped, ...where } = deed;
  const action = clip(oneLine(text), 250);
  const room = Math.max(20, Math.floor(1300 / evidence.length) - 45);
  return {
    ...where,
    kind: dropped ? "dropped" : "agent",
    by: roleName(role),
    text: dropped ? `${action}. Dropped: ${dropped}` : action,
    evidence: blocks(
      rationale && `Why: ${clip(rationale, 600)}`,
      words,
      ...evidence.map(
        ({ id, time, text: what }) =>
          `Event ${id}, ${utcMinute(Date.parse(time))}: ${clip(oneLine(what), room)}`,
      ),
    ),
  };
}
