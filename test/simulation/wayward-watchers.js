/** A recognizer and a steward that act at random, and now and then invent evidence or an issue. */
export function waywardWatchers(chance) {
  function actions({ job, task: { events, items } }, kinds) {
    const among = (some) =>
      some.length === 0 || chance.happens(0.05) ? 9999 : chance.pick(some).issue;
    return Array.from({ length: chance.pick([0, 1, 2, 3, 4]) }, () => {
      const cited = events.length > 0 ? [chance.pick(events), ...events.slice(-2)] : [];
      const kind = chance.pick(kinds);
      const children = items.filter(({ issue, request }) => issue !== request);
      const requests = items.filter((one) => !children.includes(one));
      const issue = among(
        { amend: children, move: children, link: children, reject_plan: requests }[kind] ?? items,
      );
      const { request } = items.find((one) => one.issue === issue) ?? {};
      const siblings = children.filter((one) => one.request === request && one.issue !== issue);
      const other = among(siblings.length > 0 && chance.happens(0.8) ? siblings : items);
      return {
        kind,
        rationale: `It keeps happening. Do it as job ${job.id} says.`,
        evidence: [...cited.map(({ id }) => id), ...(chance.happens(0.1) ? ["invented"] : [])],
        args: {
          issue,
          other,
          after: chance.pick([[], [other]]),
          level: chance.pick([0, 2, 4]),
          title: `Mend fault ${chance.between(0, 1e9)}`,
          text: "Take more care.\n/cancel",
          role: { pause_role: chance.pick(["triager", "recognizer"]), propose_prompt: "planner" }[
            kind
          ],
          signature: cited.find(({ signature }) => signature)?.signature,
          ...chance.pick([
            { setting: "limits.children", value: 5 },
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
    recognize: (run) => ({
      result: {
        // It wakes far less often than the steward.
        actions: [...actions(run, recognizers), ...actions(run, recognizers)],
        findings: ["Jobs fail.", { malformed: true }],
      },
    }),
    steward(run) {
      const options = actions(run, stewards).map((action) => ({ text: action.kind, action }));
      const question = { text: "What now?", options: [...options, { text: "Nothing" }] };
      return {
        result: {
          summary: "I had a look.",
          actions: actions(run, stewards),
          ...(options.length > 0 && chance.happens(0.3) && { question }),
        },
      };
    },
  };
}
