import type { Ecosystem } from "./project.ts";
import { runsUnattended, withCallees } from "./unattended.ts";

/** In the order in which make looks for them. */
const MAKEFILES = ["GNUmakefile", "makefile", "Makefile"];

/** Of each row, the first fit target is taken. */
const CHECKS = [["lint"], ["test", "check", "tests", "all"]];

const RULE = /^([^\s:=#][^:=#\n]*)::?(?![:=])(.*(?:\n(?:\t.*|#.*|(?=\n)))*)/gm;

export const make: Ecosystem = {
  files: MAKEFILES,
  propose(project) {
    const text = project.text(project.find(...MAKEFILES) ?? "").replaceAll("\\\n", " ");
    const rules = new Map<string, string>();
    for (const [, targets = "", body = ""] of text.matchAll(RULE)) {
      for (const target of targets.trim().split(/\s+/))
        rules.set(target, `${rules.get(target) ?? ""}${body.replace(/#.*/g, "")}\n`);
    }
    const isFit = (target: string): boolean =>
      Boolean(rules.get(target)?.trim()) && runsUnattended(withCallees(target, rules, calleesOf));
    const targets = CHECKS.flatMap((names) => names.find(isFit) ?? []);
    return { gate: targets.map((target) => `make ${target}`) };
  },
};

/** A rule's prerequisites, and the targets of the makes that it starts. */
function calleesOf(_target: string, body: string): string[] {
  return (body.match(/^.*|\bmake\b.*/gi) ?? []).flatMap((line) => line.split(/\s+/));
}
