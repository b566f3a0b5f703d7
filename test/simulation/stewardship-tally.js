/** Each deed, by how the audit trail words it. The first that fits is meant. */
const DEEDS = {
  retry: /^retry/,
  cancel: /^cancel/,
  close: /^close .*#/,
  amend: /^amend/,
  replan: /^plan #/,
  move: /^make .* wait for (only|nothing)/,
  link: /^make /,
  unlink: /^stop /,
  priority: /^give /,
  pass: /^passed /,
  propose: /^proposed [#“]/,
  defer: /^defer/,
  pause: /^paused/,
  "bad row": /^sent an invalid action/,
};

/** What the four roles did in a run, one name for each time. It shows coverage, and judges nothing. */
export function stewardshipIn({ jobs, app }) {
  const ran = jobs.paid.flatMap(({ job, product }) => {
    const role = { triage: "triager", recognize: "recognizer", steward: "steward" }[job.kind];
    const { result, notes } = product ?? {};
    return [
      ...(notes?.investigation ? ["ran: investigator"] : []),
      ...(role && result ? [`ran: ${role}`] : []),
      ...((role && result?.actions) || []).map(
        ({ action, kind = action }) => `tried: ${role} ${kind}`,
      ),
    ];
  });
  const entries = app.store.database
    .prepare("select kind, body from trail where kind in ('agent', 'dropped')")
    .all();
  const deeds = entries.flatMap(({ kind, body }) => {
    const text = JSON.parse(body).text.replace(/^(decided|advised .*? chose) to /, "");
    const [deed] = Object.entries(DEEDS).find(([, words]) => words.test(text)) ?? [];
    return deed ? `${kind === "dropped" ? "dropped" : "done"}: ${deed}` : [];
  });
  return [...ran, ...deeds];
}
