export * from "./warnings";
export * from "./format";
export * from "./validation";
export * from "./study-version";
export * from "./endpoints";
export * from "./metric-values";
export * from "./comparison-outcomes";
export * from "./outcome-terms";
