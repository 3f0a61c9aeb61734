export * from "./get-by-name";
export { type AnalysisDraft, draftStudies } from "./drafting/draft";
export { formatDraft } from "./drafting/draft-text";
export { type ExpressionFiles, readExpression } from "./expression/expression";
export * from "./scoring/single-samples";
export * from "./scoring/new-covariates";
export * from "./scoring/new-samples";
export * from "./scoring/sample-outcomes";
export * from "./prepare-studies";
export { DiagnosticCollector, type DiagnosticMessages } from "./diagnostics/diagnostics";
export type { LocatedValues } from "./preprocessing/scale";
export {
  getCohortNames,
  findStudiesWithDuplicates,
  mergeScreensTask,
  screenPair,
} from "./pooling/screen-cohorts";
export { DROP_REASON_LABELS } from "./preprocessing/row-selection";
export * from "./steps/single-steps";
export { getStudyFiles } from "./ingest/study-files";
export * from "./steps/survival-table";
export * from "./tasks";
export type * from "./types";
