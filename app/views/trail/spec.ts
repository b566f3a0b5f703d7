import { count } from "../../../contracts/text.ts";
import type { Plan } from "../../flow/plan.ts";
import { openFindings } from "../../flow/spec/findings.ts";
import { versionOf } from "../../flow/spec/state.ts";
import type { Entry } from "./entry.ts";

/** The versions of the spec that were made, solved or bound. */
export function specNews(before: Plan, after: Plan): Entry[] {
  return (after.spec?.versions ?? []).flatMap((now) => {
    const was = versionOf(before, now.version);
    const name = `version ${now.version} of the spec`;
    const entries: Entry[] = [];
    if (!was) entries.push({ kind: "plan", text: `drafted ${name}` });
    if (now.solved && !was?.solved) {
      const open = openFindings(now);
      entries.push({
        kind: "plan",
        text: `checked ${name}: ${count(open.length, "open finding")}`,
        evidence: open.map(({ explanation }) => explanation).join("\n"),
      });
    }
    if (now.bound && !was?.bound) {
      const how = now.bound === "approved" ? "as approved" : "as an amendment within its scope";
      entries.push({ kind: "plan", text: `adopted ${name}, ${how}` });
    }
    return entries;
  });
}
