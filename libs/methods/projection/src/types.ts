import type { Matrix } from "@metafactor/matrix";

/** Means and standard deviations in the cohort to which the model was fitted. */
export interface TrainingMoments {
  means: Float64Array;
  spreads: Float64Array;
}

/** A factor model at its posterior means. */
export interface FactorParameters {
  /** Variables × factors. */
  loadings: Matrix;
  noiseVariance: Float64Array;
  /**
   * The Dirichlet process's mass, and the training scores as samples × factors. Null if Gaussian.
   */
  mixture: { mass: number; scores: Float64Array } | null;
}

export interface SignatureParameters extends TrainingMoments {
  /** Signatures × the model's genes. */
  weights: Matrix;
  /**
   * Signatures × genes: each gene's covariance with the standardized score in the training cohort.
   */
  covariances: Matrix;
}

export interface ProjectionModel {
  /** Every gene that a factor or a signature uses. */
  genes: TrainingMoments & { ids: string[] };
  signatures: SignatureParameters;
  factors: FactorParameters;
  /** The variables of `factors` that are signature scores. The others are genes. */
  anchors: string[];
  /** Genes × components, from `estimateComponents`. A model file of format 1 has none. */
  components?: Matrix;
}

export interface ScoreCoverage {
  name: string;
  kind: "factor" | "signature";
  /** From 0 to 1: a lower bound on r² with the score from all the model's genes. */
  coverage: number;
  withheld: boolean;
}

/** Covariance matrices of the scores from the genes present (partial) and from all genes (full). */
export interface ScoreMoments {
  partial: number[][];
  /** Partial scores × full scores. */
  cross: number[][];
  full: number[][];
  /** Estimated in the cohort that is scored, so no margin for a difference between cohorts applies. */
  isInCohort?: boolean;
}

export interface Projection {
  /** Factors, then standardised signature scores, × samples. A withheld row is NaN. */
  scores: Matrix;
  /** The coverage of each row of `scores`. */
  coverage: ScoreCoverage[];
}

export interface FactorProjection extends Projection {
  /** Estimates from one or more cohorts, which give the coverage of a combination of scores. */
  moments: ScoreMoments[];
  /**
   * The scores that enter the risk score: those with an expected r² of at least 0.5. A score that
   * is withheld individually may still contribute to the sum, whose coverage is computed
   * separately.
   */
  riskInputs: Matrix;
}
