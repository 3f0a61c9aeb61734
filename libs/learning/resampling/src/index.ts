export * from "./assign-folds";
export * from "./external";
export * from "./k-fold";
export * from "./leave-one-study-out";
