export * from "./classifier";
export { runLeaveOneOut, SIGNIFICANCE_LEVEL } from "./leave-one-out";
export * from "./patients";
export {
  computeCoxScores,
  computeLinearScore,
  type PoolCohort,
  type StudyPool,
  poolStudies,
  replaceEvents,
  sumOverStudies,
} from "./pool";
export * from "./likelihood";
export type * from "./results";
export * from "./risk-model";
export * from "./scales";
export * from "./score-cohort";
export * from "./settings";
export { type ClinicalVariable, getLevels } from "./strata";
export * from "./tasks";
export * from "./types";
