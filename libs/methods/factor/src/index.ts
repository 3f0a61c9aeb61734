export * from "./fit";
export * from "./prepare";
export * from "./reliability";
export * from "./settings";
export type { FactorFit, FactorSummary } from "./summary";
