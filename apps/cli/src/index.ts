// The library's entry point. Each function shares its implementation with the command of the same
// name.
export { type ErrorCode, MetafactorError, type Problem } from "@metafactor/errors";
export { type Matrix, transpose } from "@metafactor/matrix";
export { type PoeParameters, transformPoe } from "@metafactor/poe";
export type { AnalysisSource } from "./files/analysis-file";
export type { ExpressionSource } from "./files/expression-files";
export type { MatrixInput, TableRow } from "./files/in-memory";
export type { FileSource, MatrixSource } from "./files/sources";
export type { Execution } from "./steps/execution";
export { factor, type FactorOptions, type FactorResult } from "./steps/factor";
export { readMatrix, type ReadOptions, writeMatrix } from "./steps/matrices";
export { normalize, type NormalizeOptions, type NormalizeResult } from "./steps/normalize";
export { poe, type PoeOptions, type PoeResult } from "./steps/poe";
export { project, type ProjectOptions, type ProjectResult } from "./steps/project";
export { regress, type RegressOptions, type RegressResult } from "./steps/regress";
export { run, type RunOptions, type RunResult } from "./steps/run";
export { survival, type SurvivalOptions, type SurvivalResult } from "./steps/survival";
