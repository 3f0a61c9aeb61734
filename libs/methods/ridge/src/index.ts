export * from "./fit-ridge";
export * from "./inner-folds";
export * from "./select-panel";
