import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { strToU8, unzipSync, zipSync } from "fflate";
import { describe, expect, test } from "vitest";
import { blobId } from "../../contracts/change.ts";
import { done, SILENCE, verdict } from "../support/agent.js";
import { DUMMIES } from "../support/dummies.js";
import { scenario } from "../support/scenario.js";

function expectOneStop(s, cause) {
  expect(s.messages()).toEqual([expect.stringMatching(cause)]);
  expect(s.messages()[0]).toMatch(/^@writer [\s\S]*\*\*Next:\*\* .*`\/retry`/);
  expect(s.state()).toBe("needs-you");
}

/** Changes the first artifact for which `change` returns something, after the Action uploads it. */
function tamper(s, change) {
  let changed = false;
  s.playground.intercept((request, forward) => {
    const run = s.jobs().find(({ id }) => request.url.includes(`/runs/${id}/artifacts`));
    if (run && !changed) {
      const artifact = JSON.parse(Buffer.from(unzipSync(run.artifacts[0].zip)["result.json"]));
      const replacement = change(artifact, run);
      changed = replacement !== undefined;
      if (replacement)
        run.artifacts[0].zip = Buffer.isBuffer(replacement)
          ? replacement
          : Buffer.from(zipSync({ "result.json": strToU8(JSON.stringify(replacement)) }));
    }
    return forward();
  });
}

describe("before any money is spent", () => {
  test("an empty request stops, and /retry reads it again", async () => {
    const s = await scenario();
    await s.request({
      title: "Feature",
      body: "<!-- Describe it -->\r\n### Details\r\n\r\n_No response_",
    });
    expectOneStop(s, /the request is empty/);
    expect([s.status(), s.jobs()]).toEqual([undefined, []]);

    await s.writer.edit(1, { body: "Add a.txt." });
    await s.say(1, "/retry");
    expect([s.runs("planner")[0].task.body, s.state()]).toEqual(["Add a.txt.", "ready"]);
  });

  test("broken settings are reported with their lines", async () => {
    const s = await scenario({ settings: "engine: claude\ngates: npm test\n" });
    await s.request();
    expectOneStop(s, /line 2: gates is not a setting\. Did you mean gate\?/);
    expect(s.jobs()).toEqual([]);
  });

  test("an App that may not write workflows answers with the file to commit, and that file works", async () => {
    const s = await scenario({ onboard: false, bundled: true });
    delete s.stack.identity.permissions.workflows;
    await s.request();
    expectOneStop(s, /\.github\/workflows\/planloom\.yml` is missing/);

    await s.writer.push("main", {
      ".github/workflows/planloom.yml": /```yaml\n([\s\S]*?)```/.exec(s.messages()[0])[1],
    });
    await s.say(1, "/retry");
    expect(s.state()).toBe("ready");
  });

  test("a permission that the App lacks is named", async () => {
    const s = await scenario();
    s.stack.identity.permissions.checks = "read";
    await s.request();
    expectOneStop(s, /lacks permissions that it needs: checks \(write\)/);
    expect(s.jobs()).toEqual([]);
  });
});

describe("a job that falls short", () => {
  test("with no model key names the secret", async () => {
    const s = await scenario({ settings: "" });
    await s.request();
    expectOneStop(s, /no working model key[\s\S]*`ANTHROPIC_API_KEY`/);
  });

  test("in a step of the workflow's own links its run", async () => {
    const s = await scenario();
    const workflow = await s.file("main", ".github/workflows/planloom.yml");
    await s.writer.push("main", {
      ".github/workflows/planloom.yml": workflow.replace(/# Add the steps.*/, "- run: exit 3"),
    });
    await s.request();
    expectOneStop(s, /run failed without leaving a result[\s\S]*actions\/runs\/\d+/);
    expect(s.jobs()).toHaveLength(1);
  });

  test("in set-up shows the command's log, and /retry takes the mended command", async () => {
    const s = await scenario({ settings: { setup: "echo no such package; exit 1" } });
    await s.request();
    expectOneStop(s, /`setup` command failed[\s\S]*\nno such package/);
    expect(s.runs("implementer")).toEqual([]);

    await s.writer.push("main", s.settingsFile({ setup: "true" }));
    await s.say(1, "/retry");
    expect(s.state()).toBe("ready");
  });

  test("because its run is cancelled is no approval, and /retry reviews again", async () => {
    const s = await scenario({
      bundled: true,
      agent: {
        async reviewer({ nth, killed }) {
          if (nth > 1) return;
          await s.writer.rest.actions.cancelWorkflowRun({
            ...s.writer.at,
            run_id: s.jobs().at(-1).id,
          });
          await killed;
        },
      },
    });
    await s.request();
    expectOneStop(s, /run was cancelled/);
    expect(s.check(s.planPull(), "planloom/review").conclusion).toBe("action_required");

    await s.say(s.planPull().number, "/retry");
    expect([s.state(), s.runs("implementer").length]).toEqual(["ready", 1]);
  });

  test("because its agent says nothing stops after three runs", async () => {
    const s = await scenario({ agent: { planner: () => SILENCE } });
    await s.request();
    expectOneStop(s, /ran 3 times and submitted nothing/);
    expect(s.runs("planner")).toHaveLength(3);
  });

  test("because its results are invalid stops after three, with the error and the payload", async () => {
    const s = await scenario({
      agent: {
        planner: ({ nth }) =>
          nth === 1 ? "{oops" : { rationale: "x".repeat(900), children: [{}] },
      },
    });
    await s.request();
    expectOneStop(s, /children\[0\]\.id: is missing[\s\S]*\{"rationale":"x{486}\n/);
    expect(s.runs("planner").map(({ rejection }) => rejection)).toEqual([
      undefined,
      expect.stringContaining("not valid JSON"),
      expect.stringContaining("is missing"),
    ]);
  });

  test("at its time limit keeps its change, and the next job starts from it", async () => {
    const s = await scenario({
      agent: {
        planner: () =>
          s.writer
            .push("main", s.settingsFile({ limits: { job_minutes: 0.06 } }))
            .then(() => undefined),
        async implementer({ nth, write, read, killed, task }) {
          if (nth > 1)
            return (expect([read("half.txt"), task.resumed]).toEqual(["half", true]), done);
          write("half.txt", "half");
          return killed.then(() => SILENCE);
        },
      },
    });
    await s.request();
    expectOneStop(s, /time limit[\s\S]*unfinished change is kept/);
    expect(s.planPull()).toBeUndefined();

    await s.writer.push("main", s.settingsFile({}));
    await s.say(1, "/retry");
    expect([await s.file("planloom/plan-1", "half.txt"), s.state()]).toEqual(["half", "ready"]);
  });
});

describe("an artifact", () => {
  test.each([
    ["that is too large", () => Buffer.alloc(41 * 2 ** 20), /too large: 41 MiB/],
    ["that is not a zip file", () => Buffer.from("text"), /not a readable zip/],
    [
      "with an invalid result",
      (artifact) => ({ ...artifact, result: { children: [] } }),
      /rationale: is missing/,
    ],
    ["with no result", (artifact) => ({ ...artifact, result: undefined }), /holds no result/],
    ["for another task", (artifact) => ({ ...artifact, task_hash: "0" }), /another task/],
    [
      "of another contract version",
      (artifact) => ({ ...artifact, version: 99 }),
      /contract version 99/,
    ],
  ])("%s ends in one message", async (_what, change, cause) => {
    const s = await scenario();
    tamper(s, change);
    await s.request();
    expectOneStop(s, cause);
    expect(s.refs()).toEqual([]);
  });

  test("that is missing has its job run again", async () => {
    const s = await scenario();
    tamper(s, (_artifact, run) => run.artifacts.splice(0) && null);
    await s.request();
    expect([s.state(), s.runs("planner").length]).toEqual(["ready", 2]);
  });

  test("that changes a protected path is refused by the App too", async () => {
    const s = await scenario();
    tamper(
      s,
      (artifact) =>
        artifact.change && {
          ...artifact,
          change: [{ ...artifact.change[0], path: ".GitHub/workflows/evil.yml" }],
        },
    );
    await s.request();
    expectOneStop(s, /\.GitHub\/workflows\/evil\.yml is protected/);
    expect(await s.commits()).toEqual([]);
  });

  test("has its secrets refused and masked, first by the Action and then by the App", async () => {
    const s = await scenario({
      agent: {
        implementer({ nth, write }) {
          write("a.txt", nth === 1 ? DUMMIES.npm : "clean");
          write("old.txt", `kept ${DUMMIES.github}`);
          return { ...done, summary: `Saw ${DUMMIES.slack}.` };
        },
      },
    });
    await s.writer.push("main", { "old.txt": DUMMIES.github });
    let uploaded;
    tamper(s, (artifact) => {
      if (!artifact.change) return undefined;
      uploaded = artifact.result.summary;
      const bytes = Buffer.from(DUMMIES.npm);
      const after = { mode: "100644", sha: blobId(bytes) };
      const added = { path: "b.txt", before: null, after, base64: bytes.toString("base64") };
      const failure = { cause: "crash", detail: `Saw ${DUMMIES.aws} there.` };
      return { ...artifact, failure, change: [...artifact.change, added] };
    });
    await s.request();

    expect(s.runs("implementer")[1].rejection).toContain(
      "a.txt adds what looks like a secret (npm)",
    );
    expect(uploaded).toBe("Saw ***.");
    expectOneStop(s, /Saw \*\*\* there[\s\S]*unfinished change is kept/);

    await s.say(1, "/retry");
    expect(s.state()).toBe("ready");
    expect(await s.file("planloom/plan-1", "old.txt")).toContain("kept");
    expect(await s.file("planloom/plan-1", "b.txt")).toBeUndefined();
  });

  test("of an agent that will not take a bad link back keeps the rest", async () => {
    const s = await scenario({
      agent: {
        implementer({ nth, cwd, write, read }) {
          if (nth === 1) {
            write("half.txt", "half");
            symlinkSync(".github/workflows", join(cwd, "ci"));
          }
          if (nth > 3) write("a.txt", read("half.txt"));
          return done;
        },
      },
    });
    await s.request();
    expectOneStop(s, /ci is a symbolic link[\s\S]*unfinished change is kept/);

    await s.say(1, "/retry");
    expect(await s.file("planloom/plan-1", "a.txt")).toBe("half");
    expect(await s.file("planloom/plan-1", "ci")).toBeUndefined();
  });

  test("that approves beside a blocker is no approval", async () => {
    const s = await scenario();
    const blocked = verdict({ acceptance_criteria: ["a.txt exists"] }, "merge", [
      { severity: "blocker", comment: "Broken." },
    ]);
    tamper(s, (artifact) =>
      artifact.result.per_criterion ? { ...artifact, result: blocked } : undefined,
    );
    await s.request();
    expectOneStop(s, /cannot be "merge" beside a blocker/);
    expect([s.planPull().pull.reviews, s.planPull().pull.draft]).toEqual([[], true]);
  });
});
