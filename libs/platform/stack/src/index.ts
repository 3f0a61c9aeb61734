export * from "./process";
export * from "./servers";
export * from "./stack";
