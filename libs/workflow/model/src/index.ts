export * from "./absolute-risk";
export * from "./apply-model";
export { getCovariateModel, isClinicalModel } from "./covariates";
export * from "./type-guards";
export * from "./model-file";
export * from "./saved-learner";
export * from "./references";
export * from "./score-file";
export type * from "./types";
