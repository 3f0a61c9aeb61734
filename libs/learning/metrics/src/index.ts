export { MIN_SUBGROUP_EVENTS } from "./definitions/concordance";
export type { EvaluationSettings } from "./evaluate";
export * from "./evaluation-task";
export * from "./null-distribution";
export * from "./registry";
export * from "./views/appraisal";
export * from "./views/pooled-metrics";
export * from "./views/risk-evaluation";
