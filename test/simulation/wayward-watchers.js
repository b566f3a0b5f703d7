/** A recognizer and a steward that act at random, and now and then invent evidence or an issue. */
export function waywardWatchers(chance) {
  function actions({ events, items }, kinds) {
    const issue = () =>
      items.length === 0 || chance.happens(0.05) ? 9999 : chance.pick(items).issue;
    return Array.from({ length: chance.pick([0, 1, 1, 2, 3]) }, () => {
      const cited = events.length > 0 ? [chance.pick(events), ...events.slice(-2)] : [];
      const kind = chance.pick(kinds);
      return {
        kind,
        rationale: "It keeps happening.",
        evidence: [...cited.map(({ id }) => id), ...(chance.happens(0.1) ? ["invented"] : [])],
        args: {
          issue: issue(),
          other: issue(),
          after: chance.pick([[], [issue()]]),
          level: chance.pick([0, 2, 4]),
          title: `Mend fault ${chance.between(0, 1e9)}`,
          text: "Take more care.\n/cancel",
          role: kind === "pause_role" ? chance.pick(["triager", "recognizer"]) : "planner",
          signature: cited[0]?.signature,
          ...chance.pick([
            { setting: "limits.children", value: 20 },
            { setting: "limits.usd_per_plan", value: 5000 },
            { setting: "merge", value: "auto" },
          ]),
        },
      };
    });
  }
  const shared = ["cancel", "move", "amend"];
  const recognizers = [
    ...shared,
    "reject_plan",
    "file_issue",
    "propose_settings",
    "propose_prompt",
    "flag_outdated",
    "defer",
  ];
  const stewards = [...shared, "reprioritise", "link", "rearm", "pause_role"];
  return {
    recognize: ({ task }) => ({
      result: {
        actions: actions(task, recognizers),
        findings: ["Jobs fail.", { malformed: true }],
      },
    }),
    steward({ task }) {
      const options = actions(task, stewards).map((action) => ({ text: action.kind, action }));
      const question = { text: "What now?", options: [...options, { text: "Nothing" }] };
      return {
        result: {
          summary: "I had a look.",
          actions: actions(task, stewards),
          ...(options.length > 0 && chance.happens(0.3) && { question }),
        },
      };
    },
  };
}
