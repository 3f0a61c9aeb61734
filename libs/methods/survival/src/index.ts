export * from "./prediction";
export * from "./ranking";
export * from "./settings";
export * from "./tasks";
export * from "./training-summary";
export type * from "./types";
