import { messageOf } from "../../contracts/text.ts";

/** Only a fault keeps plans from running. */
export type Verdict =
  | { status: "ok"; message: string }
  | { status: "warning" | "fault"; message: string; fix: string; detail?: string };

export type Finding = { subject: string; check: string } & Verdict;

export function ok(message: string): Verdict {
  return { status: "ok", message };
}

export function warning(message: string, fix: string): Verdict {
  return { status: "warning", message, fix };
}

export function fault(message: string, fix: string, detail?: string): Verdict {
  return { status: "fault", message, fix, detail };
}

/** The problems among `found`, or else that all is well. */
export function orWell(found: (Verdict | false | undefined)[], message: string): Verdict[] {
  const problems = found.filter((one) => typeof one === "object");
  return problems.length > 0 ? problems : [ok(message)];
}

/** A check that GitHub refuses is a fault of its own, and does not hide the other checks. */
export async function examine(
  subject: string,
  check: string,
  work: () => Promise<Verdict[]> | Verdict[],
): Promise<Finding[]> {
  let verdicts: Verdict[];
  try {
    verdicts = await work();
  } catch (error) {
    verdicts = [
      fault(
        `This could not be checked: ${messageOf(error)}`,
        "Fix the faults above, if any, and run this again.",
      ),
    ];
  }
  return verdicts.map((verdict) => ({ subject, check, ...verdict }));
}

export function isFault({ status }: Verdict): boolean {
  return status === "fault";
}
