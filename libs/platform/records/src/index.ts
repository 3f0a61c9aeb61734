export type * from "./records";
export * from "./study-hash";
export type * from "./workflow";
