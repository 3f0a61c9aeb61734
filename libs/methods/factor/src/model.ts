import { type Arena, type MatrixBlock, computeCrossProduct } from "@metafactor/kernels";
import { computeDotProduct, createRange } from "@metafactor/matrix";
import type { RandomGenerator } from "@metafactor/mcmc";
import {
  type CoefficientState,
  SparseCoefficients,
  type SparsityPrior,
} from "@metafactor/regression";

/** The data of a factor model. Matrices are row-major, with one column per sample. */
export interface FactorData {
  samples: number;
  /** The variables, standardised. */
  variables: Float32Array;
  /** The artefact controls, centred. */
  controls: Float32Array;
  /** The chains' initial scores, centered. */
  start: Float32Array;
  /** The number of leading variables that are founders, one per factor. */
  founders: number;
  prior: SparsityPrior;
}

export const FACTOR_PRIOR: SparsityPrior = { baseRate: [0.2, 199.8], slabVariance: [2, 1] };

export function createFactorPrior(noise: SparsityPrior["noise"]): SparsityPrior {
  return { ...FACTOR_PRIOR, ...(noise && { noise }) };
}

/**
 * The state shared by a factor model's updates (Merl et al., section 3.2). The regression's terms
 * are the controls followed by the factors. Scores are kept centered: their mean is confounded with
 * the intercepts, and both are integrated out.
 */
export class FactorModel {
  readonly variables: MatrixBlock;
  readonly terms: MatrixBlock;
  readonly controls: MatrixBlock;
  readonly scores: MatrixBlock;
  readonly regression: SparseCoefficients;
  /** Factors × variables. */
  readonly loadings: MatrixBlock;
  readonly founders: number;
  /**
   * One row: each sample's weight in the scores' N(0, I) prior, 1 / cluster size. Samples in one
   * Dirichlet process cluster share a single draw.
   */
  readonly priorShare: MatrixBlock;

  constructor(
    readonly arena: Arena,
    readonly random: RandomGenerator,
    data: FactorData,
    state?: { scores: Float32Array; regression: CoefficientState },
  ) {
    const { samples } = data;
    const controls = data.controls.length / samples;
    this.founders = data.founders;
    this.variables = arena
      .allocateBlock32(data.variables.length / samples, samples)
      .write(data.variables);
    this.terms = arena.allocateBlock32(controls + data.start.length / samples, samples);
    this.controls = this.terms.slice(0, controls).write(data.controls);
    this.scores = this.terms.slice(controls).write(state?.scores ?? data.start);
    this.priorShare = arena.allocateBlock32(1, samples);
    this.priorShare.getRow(0).fill(1);

    const rows = createRange(this.variables.rows).map((row) => this.variables.getRow(row));
    this.regression = new SparseCoefficients(
      arena,
      random,
      data.prior,
      {
        terms: this.terms.rows,
        sumOfSquares: rows.map((row) => computeDotProduct(row, row)),
        samples,
      },
      state?.regression,
    );
    const { kernel } = this.regression;
    computeCrossProduct(kernel.cross.slice(0, controls), this.controls, this.variables);
    this.loadings = kernel.coefficients.slice(controls);
    for (let founder = 0; founder < this.founders; founder++) {
      kernel.limit[founder] = controls + founder;
    }
  }

  /** Recomputes the regression's sufficient statistics from the current scores. */
  refreshStatistics(): void {
    const { gram, cross } = this.regression.kernel;
    computeCrossProduct(gram, this.terms, this.terms);
    computeCrossProduct(cross.slice(this.controls.rows), this.scores, this.variables);
  }
}
