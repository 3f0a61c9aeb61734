export { simulateStudies } from "./simulate";
export { type SimulationDimensions, dimensionsBySize, type SimulationSize } from "./sizes";
export type * from "./types";
export { drawMetaStudies, createNullModules, type MetaPlan } from "./meta-studies";
export { UNITS_PER_YEAR } from "./patients";
