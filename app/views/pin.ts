import {
  isMap,
  isScalar,
  isSeq,
  parseDocument,
  visit,
  type Document,
  type Scalar,
  type YAMLMap,
  type YAMLSeq,
} from "yaml";
import { ACTION_FOLDER, type ActionSource, actionSteps } from "./workflow.ts";

interface Pin {
  document: Document;
  steps: YAMLSeq;
  /** The step that runs the Action, and the one that checks it out of `planloom/action`, if any does. */
  run: YAMLMap;
  checkout?: YAMLMap;
}

/** Finds the Action in a workflow that is meant for this App. Another App's is left alone. */
export function pinIn(workflow: string, appLogin: string): Pin | undefined {
  const document = parseDocument(workflow);
  let pin: Pin | undefined;
  visit(document, {
    Seq(_key, steps) {
      const stepWith = (input: string, value: string): YAMLMap | undefined =>
        steps.items
          .filter((step) => isMap(step))
          .find((step) => step.getIn(["with", input]) === value);
      const run = stepWith("app", appLogin);
      if (run) pin = { document, steps, run, checkout: stepWith("path", ACTION_FOLDER) };
    },
  });
  return document.errors.length > 0 ? undefined : pin;
}

/** The commit or the published version of the Action that a workflow runs. */
export function pinnedVersion(workflow: string, appLogin: string): string {
  const pin = pinIn(workflow, appLogin);
  return JSON.stringify(pin?.checkout?.getIn(["with", "ref"]) ?? pin?.run.get("uses") ?? "");
}

/** Moves the pin, and keeps all that people have added. */
export function withPin(workflow: string, appLogin: string, source: ActionSource): string {
  const pin = pinIn(workflow, appLogin);
  if (!pin) return workflow;
  const { document, steps, run, checkout } = pin;
  const [node, value] =
    "uses" in source
      ? [!checkout && run.get("uses", true), source.uses]
      : [checkout?.getIn(["with", "ref"], true), source.commit];
  if (isScalar(node)) return replaced(workflow, node, value);

  // From a branch to a published Action, or back.
  const fresh = parseDocument(actionSteps(source)).contents;
  const [starter, ...before] = isSeq(fresh) ? fresh.items.toReversed() : [];
  run.set("uses", isMap(starter) ? starter.get("uses") : undefined);
  steps.items = steps.items.flatMap((step) =>
    step === run ? [...before, run] : step === checkout ? [] : [step],
  );
  return document.toString({ lineWidth: 0 });
}

function replaced(text: string, { range, source, type }: Scalar, value: string): string {
  if (!range || source === value) return text;
  // A commit id of digits alone would be read as a number.
  const written = type === "PLAIN" && value.includes("@") ? value : JSON.stringify(value);
  return text.slice(0, range[0]) + written + text.slice(range[1]);
}
