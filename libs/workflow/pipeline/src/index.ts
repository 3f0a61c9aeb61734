export * from "./analysis-workflow";
export * from "./check-studies";
export * from "./scoring/options";
export * from "./outputs/paths";
export { computeStudyVersion } from "./outputs/records/study-record";
export * from "./outputs/tables/tables";
export * from "./scoring/score-files";
export * from "./scoring/score-sample";
export type { ProjectionRow } from "./stored/projection-outputs";
export * from "./stored/projection-workflow";
export * from "./tasks";
export type * from "./types";

export {
  summarizeConvergence,
  getTopCovariates,
  countRespondingGenes,
} from "./outputs/report/summary";
