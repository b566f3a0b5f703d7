import { MODEL_KEYS, runTitle } from "../../contracts/job.ts";

/** A published `owner/repo/action@ref`, or a commit of the repository's own `planloom/action`. */
export type ActionSource = { uses: string } | { commit: string };

const CHECKOUT = "actions/checkout@08c6903cd8c0fde910a37f88322edcfb5dd907a8 # v5.0.0";
export const STOP_VARIABLE = "PLANLOOM_STOP";
export const ACTION_FOLDER = ".planloom-action";

/** The steps that fetch and start the Action, as far as its `with`. */
export function actionSteps(action: ActionSource): string {
  if ("uses" in action) return `- uses: ${action.uses}`;
  return `- name: Check out the Planloom Action
  uses: ${CHECKOUT}
  with:
    ref: "${action.commit}" # on the branch planloom/action
    path: ${ACTION_FOLDER}
    persist-credentials: false
- uses: ./${ACTION_FOLDER}`;
}

export function workflowFile(
  appLogin: string,
  action: ActionSource,
  toolchain: readonly string[] = [],
): string {
  const source = [...toolchain, actionSteps(action)]
    .map((step) => step.trimEnd())
    .join("\n")
    .replace(/^/gm, "      ");
  return `name: Planloom
run-name: ${runTitle("${{ inputs.job }}")}

on:
  workflow_dispatch:
    inputs:
      job:
        description: Set by the Planloom App
        required: true
      task:
        description: Set by the Planloom App
        required: true

permissions:
  contents: read
  actions: read

jobs:
  # No environment guards the keys, since it would record a deployment for every job.
  planloom: # zizmor: ignore[secrets-outside-env]
    # Set this variable to stop every job, whether or not the App is running.
    if: \${{ !vars.${STOP_VARIABLE} || vars.${STOP_VARIABLE} == 'false' }}
    runs-on: ubuntu-latest
    steps:
      - uses: ${CHECKOUT}
        with:
          persist-credentials: false
      # Add the steps that install your toolchain here.
${source}
        with:
          app: ${appLogin}
          job: \${{ inputs.job }}
          task: \${{ inputs.task }}
        env:
${MODEL_KEYS.map((key) => `          ${key}: \${{ secrets.${key} }}`).join("\n")}
`;
}
