export { computeIncrementalValue, EVENTS_PER_COEFFICIENT } from "./incremental-value";
export * from "./duplicates/barcode";
export { MIN_SHARED_GENES } from "./duplicates/screen";
export * from "./random-signatures";
export * from "./settings";
export { PERMUTATION_COUNT } from "./permutation-rankings";
export * from "./tasks";
export * from "./treatment-interaction";
export type * from "./types";
