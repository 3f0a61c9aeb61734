import type { Matrix } from "@metafactor/matrix";

/** Ids are in the first column, and null is a missing value. */
export interface SimulatedTable {
  header: string[];
  rows: (string | number | null)[][];
}

export interface SimulatedStudy {
  name: string;
  /** The path of each file, relative to the analysis file. */
  files: { expression: string; features?: string; samples: string };
  /** Probes × samples, with the control probes last. */
  expression: Matrix;
  /** Absent if the ids are symbols. */
  features?: SimulatedTable;
  samples: SimulatedTable;
}

export interface GroundTruth {
  /** The experiment's probes × terms, in log2 units. */
  effects: Matrix;
  /** Probes × factors, in standard deviations of the probe. */
  loadings: Matrix;
  /** For each cohort, samples × factors. */
  scores: { study: string; scores: Matrix }[];
  /** The true factor of each anchor term. */
  anchors: { term: string; factor: string }[];
  prognostic: { factor: string; probes: string[] };
  /** Log hazard ratios: per unit of a covariate, and per standard deviation of a factor. */
  survival: { covariate: string; coefficient: number }[];
  /** The modules of correlated genes in the meta-signature's studies. */
  modules: { name: string; logHazardRatio: number; genes: string[]; loadings: number[] }[];
}

export interface Simulation {
  /** The experiment, the discovery cohort, and two validation cohorts. */
  studies: SimulatedStudy[];
  /** The meta-signature's four cohorts. */
  metaStudies: SimulatedStudy[];
  /** The path and content of the file listed under `geneSets` in the analysis file. */
  geneSets: { file: string; sets: { name: string; genes: string[] }[] };
  /** The content of the analysis file. */
  analysis: Record<string, unknown>;
  truth: GroundTruth;
}
