export * from "./analysis";
export * from "./json-schema";
export { getMethodNames } from "./methods";
export * from "./read-analysis";
export {
  joinBySchema,
  platformSchema,
  timeUnitSchema,
  type JoinBy,
  type TimeUnit,
} from "./shared-keys";
export { locateKey, type KeyPath, type SourceMap } from "./source";
export { type StudyFinder, readStoredStudy } from "./stored-studies";
export * from "./submit";
export * from "./suggest";
export { DEFAULT_FOLD_COUNT, DEFAULT_REPEAT_COUNT } from "./validation-keys";
export * from "./endpoint";
