import { createNullModules, type MetaPlan } from "./meta-studies";

export type SimulationSize = "small" | "paper";

export interface SimulationDimensions {
  /** `probes` and `experimentProbes` exclude the control probes. */
  probes: number;
  experimentProbes: number;
  anchors: number;
  /** The number of factors, including the anchored and prognostic factors. */
  factors: number;
  /** The number of probes of the largest unanchored factor. */
  largestFactor: number;
  patients: { discovery: number; validation: number; halfArray: number };
  meta: MetaPlan;
}

const PROGNOSTIC_MODULES = [
  { share: 0.08, effect: 0.7, switched: true },
  { share: 0.04, effect: -0.45, switched: true },
];

export const dimensionsBySize: Record<SimulationSize, SimulationDimensions> = {
  small: {
    probes: 3000,
    experimentProbes: 1500,
    anchors: 3,
    factors: 8,
    largestFactor: 200,
    patients: { discovery: 150, validation: 100, halfArray: 120 },
    meta: {
      commonGenes: 300,
      partialGenes: 300,
      patients: [58, 78, 98, 71],
      modules: [...PROGNOSTIC_MODULES, ...createNullModules(4)],
    },
  },
  // Merl et al. (2009), sections 2.2, 3.1 and 4.2.
  paper: {
    probes: 44_592,
    experimentProbes: 19_375,
    anchors: 7,
    factors: 30,
    largestFactor: 1200,
    patients: { discovery: 251, validation: 159, halfArray: 189 },
    // Shen et al. (2004), table 1.
    meta: {
      commonGenes: 2555,
      partialGenes: 4000,
      patients: [58, 78, 98, 71],
      modules: [...PROGNOSTIC_MODULES, ...createNullModules(15)],
    },
  },
};
