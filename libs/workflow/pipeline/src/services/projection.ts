import { calibrationTasks, crossFitTasks, mergePredictionsTask } from "@metafactor/learning";
import { applyCoverageThresholdTask } from "@metafactor/model";
import { projectionTasks } from "@metafactor/projection";
import type { AnyTask } from "@metafactor/task";
import { modelFileTask } from "../outputs/model-file";
import { commonScaleTasks } from "../stages/common-scale";
import { splitScoresTask } from "../stages/factor-space";
import { signatureTasks } from "../stages/signatures";
import { openModelTask } from "../stored/saved-models";
import { selectLearningTasks } from "./learning-tasks";

export { scoreRequest } from "../scoring/score-sample";

export const projectionServiceTasks: AnyTask[] = [
  ...projectionTasks,
  ...signatureTasks,
  ...commonScaleTasks,
  ...selectLearningTasks("projection"),
  ...crossFitTasks,
  ...calibrationTasks,
  mergePredictionsTask,
  splitScoresTask,
  modelFileTask,
  openModelTask,
  applyCoverageThresholdTask,
];
