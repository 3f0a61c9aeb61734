export * from "./benchmark";
export * from "./calibrate";
export * from "./cross-fit";
export * from "./dataset";
export * from "./learner";
export type * from "./metric";
export * from "./metric-table";
export type * from "./resampling";
