import { specDrafter } from "../../../contracts/roles/spec_drafter/contract.ts";
import { commonTask, type JobRule } from "../jobs/lifecycle.ts";

const spec: JobRule<"spec"> = {
  needs: () => undefined,
  describe: (plan, item) => ({
    task: specDrafter.task.parse(commonTask(plan, item)),
    dedupe: false,
  }),
  finish() {},
};

export const specJobs = { spec };
