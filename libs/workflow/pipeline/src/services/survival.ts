import { classifierTasks } from "@metafactor/classifier";
import { evaluationTask } from "@metafactor/metrics";
import { splitFoldsTask } from "@metafactor/resampling";
import { survivalTasks, trainingSummaryTask } from "@metafactor/survival";
import type { AnyTask } from "@metafactor/task";
import { permutationTask } from "@metafactor/validation";
import { buildRecordsTask } from "../outputs/records/records";
import { reportFileTask } from "../outputs/report/report-file";
import { summarizeTask } from "../outputs/report/summary";
import { evaluateScoresTask } from "../stages/apparent-performance";
import { enrichmentTask } from "../stages/enrichment";
import { checkGeneOverlapTask, describeGenesTask } from "../stages/meta-signature";
import { summarizePanelTask } from "../stages/panel";
import { projectionOutputsTask } from "../stored/projection-outputs";
import { selectLearningTasks } from "./learning-tasks";

export const survivalServiceTasks: AnyTask[] = [
  ...survivalTasks,
  ...classifierTasks,
  ...selectLearningTasks("survival"),
  splitFoldsTask,
  evaluationTask,
  trainingSummaryTask,
  evaluateScoresTask,
  permutationTask,
  describeGenesTask,
  summarizePanelTask,
  checkGeneOverlapTask,
  enrichmentTask,
  summarizeTask,
  reportFileTask,
  buildRecordsTask,
  projectionOutputsTask,
];
