import type { Role } from "../role.ts";
import { assemblyFixer } from "./assembly_fixer/contract.ts";
import { dedupe } from "./dedupe/contract.ts";
import { docsReviewer } from "./docs_reviewer/contract.ts";
import { docsWriter } from "./docs_writer/contract.ts";
import { implementer } from "./implementer/contract.ts";
import { implementerDiscovery } from "./implementer_discovery/contract.ts";
import { lens } from "./lens/contract.ts";
import { mergeResolver } from "./merge_resolver/contract.ts";
import { planReviewer } from "./plan_reviewer/contract.ts";
import { planner } from "./planner/contract.ts";
import { prEditor } from "./pr_editor/contract.ts";
import { qaPlanner } from "./qa_planner/contract.ts";
import { qaTester } from "./qa_tester/contract.ts";
import { recognizer } from "./recognizer/contract.ts";
import { reviewer } from "./reviewer/contract.ts";
import { reviewerDiscovery } from "./reviewer_discovery/contract.ts";
import { skeptic } from "./skeptic/contract.ts";
import { specDrafter } from "./spec_drafter/contract.ts";
import { specReviewer } from "./spec_reviewer/contract.ts";
import { steward } from "./steward/contract.ts";
import { triager } from "./triager/contract.ts";
import { wedgeInvestigator } from "./wedge_investigator/contract.ts";

export const roles: readonly Role[] = [
  dedupe,
  specDrafter,
  specReviewer,
  planner,
  planReviewer,
  implementerDiscovery,
  implementer,
  reviewerDiscovery,
  lens,
  skeptic,
  reviewer,
  qaPlanner,
  qaTester,
  docsWriter,
  docsReviewer,
  prEditor,
  mergeResolver,
  assemblyFixer,
  triager,
  wedgeInvestigator,
  recognizer,
  steward,
];
