export type { Cohort } from "./design";
export { fitPaths, type PathPoint } from "./path";
export * from "./settings";
export * from "./tune";
