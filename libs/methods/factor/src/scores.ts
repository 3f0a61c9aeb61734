import {
  addBlock,
  type MatrixBlock,
  centerRows,
  computeCrossProduct,
  computeProduct,
  scaleColumns,
  computeSymmetricProduct,
} from "@metafactor/kernels";
import { computeCholesky, invertLowerTriangular } from "@metafactor/matrix";
import type { FactorModel } from "./model";

/** The likelihood of each sample's scores, given the loadings A and the noise variances Ψ. */
export class ScoreLikelihood {
  /** AᵀΨ⁻¹. */
  readonly weighted: MatrixBlock;
  /** M = AᵀΨ⁻¹A. */
  readonly information: Float64Array;
  /** Factors × samples: b = AᵀΨ⁻¹x, with the controls' part of x removed. */
  readonly evidence: MatrixBlock;
  /** L, where L Lᵀ = I + M. */
  readonly lower: Float64Array;
  /** Factors × samples: L⁻¹b, around which Lᵀλ is N(0, I) under the normal prior. */
  readonly whitened: MatrixBlock;
  /** Factors × samples: a draw of Lᵀλ. */
  readonly whitenedDraw: MatrixBlock;

  private readonly overlap: MatrixBlock;
  private readonly controlOverlap: MatrixBlock;
  private readonly triangle: MatrixBlock;
  private readonly inverseUpper: MatrixBlock;

  constructor(private readonly model: FactorModel) {
    const { arena, scores, variables, controls } = model;
    const factors = scores.rows;
    this.weighted = arena.allocateBlock32(factors, variables.rows);
    this.information = new Float64Array(factors * factors);
    this.lower = new Float64Array(factors * factors);
    this.evidence = arena.allocateBlock32(factors, scores.columns);
    this.whitened = arena.allocateBlock32(factors, scores.columns);
    this.whitenedDraw = arena.allocateBlock32(factors, scores.columns);
    this.overlap = arena.allocateBlock32(factors, factors);
    this.controlOverlap = arena.allocateBlock32(factors, controls.rows);
    this.triangle = arena.allocateBlock32(factors, factors);
    this.inverseUpper = arena.allocateBlock32(factors, factors);
  }

  refresh(): void {
    const { weighted, evidence, overlap, controlOverlap } = this;
    const { loadings, variables, controls, regression } = this.model;
    scaleColumns(weighted, loadings, regression.kernel.precision);
    computeProduct(evidence, weighted, variables);
    computeSymmetricProduct(overlap, weighted, loadings);
    overlap.read(this.information);
    if (controls.rows > 0) {
      const effects = regression.kernel.coefficients.slice(0, controls.rows);
      computeCrossProduct(controlOverlap, weighted, effects);
      computeProduct(this.whitened, controlOverlap, controls);
      addBlock(evidence, this.whitened, -1);
    }
  }

  /**
   * Writes to `lower` the Cholesky factor of I + size × M, the posterior precision of the scores of
   * a cluster of `size` samples.
   */
  factorPrecision(size: number, lower: Float64Array): void {
    const factors = this.evidence.rows;
    for (let i = 0; i < lower.length; i++) lower[i] = size * this.information[i];
    for (let i = 0; i < factors; i++) lower[i * factors + i] += 1;
    if (!computeCholesky(lower, factors))
      throw new Error("The scores' precision is not positive definite.");
  }

  /** Recomputes `lower` and `whitened`. Call it after `refresh` and any change to `evidence`. */
  whitenEvidence(): void {
    const { lower, triangle } = this;
    this.factorPrecision(1, lower);
    const inverse = invertLowerTriangular(lower, triangle.rows);
    computeProduct(this.whitened, triangle.write(inverse), this.evidence);
    this.inverseUpper.writeTransposed(inverse);
  }

  /** Draws each sample's scores independently, from N((I + M)⁻¹b, (I + M)⁻¹). */
  drawIndependent(out: MatrixBlock): void {
    this.model.regression.variates.fillNormal(this.whitenedDraw);
    addBlock(this.whitenedDraw, this.whitened);
    computeProduct(out, this.inverseUpper, this.whitenedDraw);
  }

  /** out = Lᵀ scores. */
  whiten(out: MatrixBlock, scores: MatrixBlock): void {
    const { lower, triangle } = this;
    triangle.writeTransposed(lower);
    for (let i = 1; i < triangle.rows; i++) {
      for (let j = 0; j < i; j++) triangle.values[i * triangle.stride + j] = 0;
    }
    computeProduct(out, triangle, scores);
  }
}

export function drawGaussianScores(model: FactorModel, likelihood: ScoreLikelihood): void {
  likelihood.refresh();
  likelihood.whitenEvidence();
  likelihood.drawIndependent(model.scores);
  centerRows(model.scores);
}
