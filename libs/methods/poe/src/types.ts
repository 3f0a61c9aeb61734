import type { Matrix } from "@metafactor/matrix";

/** The parameters needed to transform new samples. Every array has one value per gene. */
export interface PoeParameters {
  genes: string[];
  /** The gene's median, which is subtracted first. */
  centre: Float64Array;
  /**
   * The gene's standard deviation, the divisor. The remaining parameters are on the standardized
   * scale.
   */
  scale: Float64Array;
  /** μ: the mean of the middle class. */
  mean: Float64Array;
  /** σ: the standard deviation of the middle class. */
  spread: Float64Array;
  /** π⁺ and π⁻: the mixture weights of the outer classes. */
  overShare: Float64Array;
  underShare: Float64Array;
  /** κ⁺ and κ⁻: the distances from the mean to the outer classes' boundaries. */
  overLimit: Float64Array;
  underLimit: Float64Array;
}

export interface PoeFit {
  /** Genes × samples, from −1 to 1. */
  poe: Matrix;
  parameters: PoeParameters;
}
