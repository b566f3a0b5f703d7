import { clearanceReports } from "./building/clearance.ts";
import { deliveryReports } from "./building/delivery.ts";
import { buildingJobs } from "./building/implement.ts";
import { prerequisiteReports } from "./building/prerequisites.ts";
import { answeringReports } from "./conversation/answering.ts";
import { guestReports } from "./conversation/guest.ts";
import { listeningReports } from "./conversation/listening.ts";
import { assemblyJobs } from "./integration/assembly.ts";
import { conflictJobs } from "./integration/conflicts.ts";
import { landingReports } from "./integration/landing.ts";
import { probeJobs, probeReports } from "./integration/probes.ts";
import { pullReports } from "./integration/pulls.ts";
import { readyReports } from "./integration/ready.ts";
import { refreshReports } from "./integration/refresh.ts";
import { repairReports } from "./integration/repairs.ts";
import { droppedReports } from "./jobs/dropped.ts";
import { jobReports, type JobRules } from "./jobs/lifecycle.ts";
import { lessonReports } from "./memory/lessons.ts";
import { amendmentJobs } from "./planning/amendment.ts";
import { approvalReports } from "./planning/approval.ts";
import { filingReports } from "./planning/filing.ts";
import { planningJobs } from "./planning/planning.ts";
import { readingReports } from "./planning/reading.ts";
import { surveyJobs } from "./planning/survey.ts";
import { takingUpReports } from "./recovery/taking-up.ts";
import { ciReports } from "./review/ci.ts";
import { docsJobs } from "./review/docs.ts";
import { qaJobs } from "./review/qa.ts";
import { titleJobs, titleReports } from "./review/title.ts";
import { reviewJobs, reviewReports } from "./review/verdict.ts";
import { showReports } from "./show.ts";
import { specFileReports } from "./spec/committing.ts";
import { specJobs } from "./spec/job.ts";
import { solverReports } from "./spec/rounds.ts";
import { obligationReports } from "./spec/tests-seen.ts";
import { remedyReports } from "./stewardship/filing.ts";
import { keeperJobs } from "./stewardship/jobs.ts";
import { fateReports } from "./stewardship/pausing.ts";
import { shiftReports } from "./stewardship/shift.ts";
import { triageJobs } from "./stewardship/triage-job.ts";
import { triageReports } from "./stewardship/triage.ts";
import type { Reports } from "./turn.ts";
import { checkupJobs, checkupReports } from "./upkeep/checkup.ts";
import { upkeepReports } from "./upkeep/upkeep.ts";

export const jobRules: JobRules = {
  ...planningJobs,
  ...specJobs,
  ...surveyJobs,
  ...amendmentJobs,
  ...probeJobs,
  ...checkupJobs,
  ...keeperJobs,
  ...buildingJobs,
  ...docsJobs,
  ...qaJobs,
  ...reviewJobs,
  ...titleJobs,
  ...conflictJobs,
  ...assemblyJobs,
  ...triageJobs,
};

// An effect reports to the item that asked for it, which is of the kind that its rule expects.
export const reports = {
  ...jobReports(jobRules),
  ...readingReports,
  ...approvalReports,
  ...filingReports,
  ...deliveryReports,
  ...obligationReports,
  ...prerequisiteReports,
  ...refreshReports,
  ...probeReports,
  ...upkeepReports,
  ...checkupReports,
  ...shiftReports,
  ...fateReports,
  ...remedyReports,
  ...pullReports,
  ...ciReports,
  ...reviewReports,
  ...titleReports,
  ...landingReports,
  ...readyReports,
  ...repairReports,
  ...listeningReports,
  ...answeringReports,
  ...lessonReports,
  ...solverReports,
  ...specFileReports,
  ...guestReports,
  ...droppedReports,
  ...clearanceReports,
  ...takingUpReports,
  ...triageReports,
  ...showReports,
} as Reports;
