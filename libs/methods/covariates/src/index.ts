export * from "./fit";
export * from "./predict";
export * from "./types";
