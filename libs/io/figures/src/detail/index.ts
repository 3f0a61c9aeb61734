// The types and functions that build a `SignatureDetail`. This entry point does not import Observable Plot.
export { toCurveColumns } from "./curves";
export * from "./types";
