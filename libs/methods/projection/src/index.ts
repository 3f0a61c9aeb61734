export * from "./build-model";
export * from "./coverage";
export {
  approximateComponents,
  estimateComponents,
  MAX_COMPONENT_SAMPLES,
} from "./gene-correlation";
export { computeLinearWeights } from "./linear-weights";
export * from "./offset";
export * from "./project";
export * from "./reference";
export * from "./refit-loadings";
export * from "./signature-coverage";
export * from "./tasks";
export type * from "./types";
