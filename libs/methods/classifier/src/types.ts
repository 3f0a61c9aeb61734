import type { Matrix } from "@metafactor/matrix";

/** A study's tumor samples. NaN is a missing value; all `years` are NaN for a binary outcome. */
export interface PatientOutcomes {
  samples: string[];
  years: Float64Array;
  events: Float64Array;
  /** 1 for a poor outcome and 0 for a good one. */
  poor: Float64Array;
  /** The samples of each patient who has several. */
  repeats: number[][];
}

export interface TrainingCohort extends PatientOutcomes {
  /** Genes × samples, on the method's scale. */
  values: Matrix;
}

/** The scales on which Shen et al. pool studies. */
export const POOLING_SCALES = ["poe", "standardized"] as const;
export type PoolingScale = (typeof POOLING_SCALES)[number];

export interface SignatureGene {
  gene: string;
  /** The log odds of a poor outcome, per unit of the scale. */
  weight: number;
  pValue: number;
  /** The number of leave-one-out folds in which the p-value was below `SIGNIFICANCE_LEVEL`. */
  significantFolds: number;
}

export interface Classifier {
  /** The signature's genes, by ascending p-value. */
  genes: SignatureGene[];
  /** Patients above this percentile of the risk index are at high risk. */
  percentile: number;
  /** The number of folds: one per patient with a poor or good outcome. */
  folds: number;
  /** The number of genes, in the signature or not, that were significant in every fold. */
  alwaysSignificant: number;
  /** The leave-one-out error rate of every signature size and cutoff. */
  errors: { size: number; percentile: number; error: number }[];
  /** Per study: the leave-one-out risk indices, and 1 where they exceed the cutoff. */
  indices: Float64Array[];
  high: Float64Array[];
}

/** Linear scores of genes that are standardized within the scored cohort. */
export interface RiskModel {
  /** Scores × genes. Each score had a standard deviation of 1 in training. */
  weights: Matrix;
  /** Scores × genes: each gene's covariance with the score in the training data. */
  covariances: Matrix;
  /** From `estimateComponents`, for the genes with a non-zero weight. A model file of format 1 has none. */
  components?: Matrix;
}
