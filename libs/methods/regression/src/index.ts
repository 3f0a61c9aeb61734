export * from "./fit";
export * from "./noise-prior";
export * from "./settings";
export * from "./signature";
export * from "./signature-task";
export * from "./sparse-coefficients";
export type { RegressionFit } from "./sampler";
