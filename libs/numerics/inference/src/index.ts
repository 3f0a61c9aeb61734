export * from "./chi-square";
export * from "./normal-quantile";
export * from "./random-effects";
export * from "./wald";
